// What Share says of a round, or of a party.

import { roundTitle } from "../lib/catalog.js";
import { language, number } from "../lib/i18n.js";
import { me } from "../lib/storage.js";
import { nameText } from "../lib/ui.js";
import { word } from "./words.js";

/**
 * A finished round, and the result in it that is shared.
 * @typedef {object} Shared
 * @property {string} replay
 * @property {string} game
 * @property {string} mode
 * @property {boolean} ranked
 * @property {Server.SeatResult[]} results
 * @property {Player} [player] whose result it is. A round for several can be shared without one
 * @property {Daily} [daily]
 */

/**
 * @typedef {object} Daily
 * @property {string} date as YYYY-MM-DD
 * @property {number} [rank] among that day's players
 * @property {number} [total]
 * @property {number} [streak]
 */

const SQUARES = 5;

/** @param {Shared} shared */
export function textOf(shared) {
  const { player, results, daily } = shared;
  const round = roundTitle(shared);
  const result = results.find(({ seat }) => seat === player?.seat);
  if (!player || !result) return word("share.round", { round });
  const { score, place } = result;
  const isOwn = player.id === me()?.id;
  if (daily && isOwn) return dailyLines(shared, daily, score);

  const sentences = [word(isOwn ? "share.own" : "share.other", { name: nameText(player, []), score, round })];
  if (results.length > 1) sentences.push(word("share.place", { place, total: results.length }));
  else sentences.push(word(shared.ranked ? "share.dare" : "share.unranked"));
  return sentences.join(language === "zh" ? "" : " ");
}

/** The viewer's place in a party. Someone who only watched has none. @param {Session} session */
export function standingsText({ party }) {
  const standings = party?.standings ?? [];
  const own = standings.find(({ id }) => id === me()?.id);
  const total = standings.length;
  return own ? word("share.standing", { place: own.place, total }) : word("share.party", { total });
}

/**
 * Says how well it went, and nothing of the board or the moves.
 * @type {(shared: Shared, daily: Daily, score: number) => string}
 */
function dailyLines(shared, { date, rank, total, streak }, score) {
  const heading = `gridcade ${roundTitle(shared)} · ${date}`;
  if (!shared.ranked) return `${heading}\n🎯 ${number(score)} (${word("share.practice")})`;
  const lines = [heading, `🎯 ${number(score)}`];
  if (rank && total) lines.push(`${squares(rank, total)} ${word("share.rank", { rank, total })}`);
  if (streak && streak > 1) lines.push(`🔥 ${word("share.streak", { n: streak })}`);
  return lines.join("\n");
}

/** All are green for the best fifth of the players, and one for the last. @param {number} rank @param {number} total */
function squares(rank, total) {
  const grey = Math.floor((SQUARES * (rank - 1)) / total);
  return "🟩".repeat(SQUARES - grey) + "⬜".repeat(grey);
}
