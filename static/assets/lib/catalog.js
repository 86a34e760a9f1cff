// The server's games, and their names in the player's language or else in the server's English.

import { get } from "../net/http.js";
import { duration, number, tOr } from "./i18n.js";
import { loaded } from "./load.js";

/** @type {Server.Game[]} */
export let games = [];

export async function loadCatalog() {
  if (games.length) return;
  const answer = /** @type {Server.Games} */ (await get("games"));
  games = answer.games;
}

/** @param {string} game */
export const gameInfo = (game) => games.find((info) => info.game === game);

/** @type {(game: string, mode: string) => Server.Mode | undefined} */
export const modeInfo = (game, mode) => gameInfo(game)?.modes.find((info) => info.mode === mode);

/** @param {Server.Mode} mode */
export const isSolo = (mode) => mode.max_seats === 1;

/** Teams steer by vote. Such a mode needs a host, and has no leaderboard. @param {Server.Mode} mode */
export const isCrowd = (mode) => mode.beat_ms !== undefined;

/** Each day has one of its twists. @param {Server.Mode} mode */
export const isDaily = (mode) => mode.twists !== undefined;

/** The modes that have a leaderboard, and can be played with no host. @param {Server.Game} info */
export const openModes = ({ modes }) => modes.filter((mode) => !isCrowd(mode));

/** The name of a mode, option or detail. @param {string} word */
export const term = (word) => tOr(`server.${word}`, word[0].toUpperCase() + word.slice(1).replaceAll("_", " "));

/** @param {string} game */
export const gameTitle = (game) => tOr(`server.${game}`, gameInfo(game)?.title ?? game);

/** @param {{game: string, mode: string}} round */
export const roundTitle = ({ game, mode }) => `${gameTitle(game)} · ${term(mode)}`;

/** For a daily challenge, it tells the day's twist. @param {{game: string, mode: string, twist?: string | null}} round */
export function modeAbout({ game, mode, twist }) {
  const info = modeInfo(game, mode);
  const described = info?.twists?.find(({ name }) => name === twist) ?? info;
  return tOr(`server.${game}.${twist ?? mode}`, described?.about ?? "");
}

/** @type {(name: string, value: number) => string} */
export const detailValue = (name, value) => (name === "seconds" ? duration(value) : number(value));

/** A round's options, in words. @param {Options} options */
export function optionsText(options) {
  const parts = [];
  for (const [name, value] of Object.entries(options)) {
    if (typeof value === "number") parts.push(`${term(name)} ${detailValue(name, value)}`);
    else if (typeof value === "string") parts.push(`${term(name)} \u2068${value}\u2069`);
    else if (Array.isArray(value)) parts.push(`${term(name)} ${value.length}×${value.length}`);
    else if (value) parts.push(term(name));
  }
  return parts.join(" · ");
}

/** @param {string} game @returns {Promise<GameModule>} */
export const loadGame = (game) => loaded(import(`../games/${encodeURIComponent(game)}.js`));
