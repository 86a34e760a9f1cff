// What the Snake view says: names, deaths, warnings, and the board for a screen reader.

import { t } from "../../lib/i18n.js";
import { nameText } from "../../lib/ui.js";
import { playerAt, steeredSeat } from "../../session/state.js";
import { WARNING_MS } from "./scene.js";
import { deathIsFinal, latest, ownSnake } from "./state.js";
import { hitsWall, snakeAt } from "./world.js";

/** @typedef {import("./state.js").State} State */

/** The label over each seat's snake. @param {Session} session */
export function labels(session) {
  /** @type {Map<number, string>} */
  const names = new Map();
  for (const player of session.players) {
    if (player.removed) continue;
    const mark = player.opponent || player.bot ? "⚙\ufe0e " : "";
    names.set(player.seat, player.seat === session.seat ? t("you") : mark + nameText(player, session.players));
  }
  return names;
}

/** @type {(session: Session, seat: number | null | undefined) => string} */
function nameAt(session, seat) {
  const player = playerAt(session, seat ?? -1);
  return player && !player.removed ? nameText(player, session.players) : t("snake.nobody");
}

/** @type {(session: Session, death: Server.Death) => string} */
function deathWords(session, { seat, cause, by }) {
  const names = { name: nameAt(session, seat), by: nameAt(session, by) };
  if (by !== undefined && playerAt(session, by)?.removed) return t("snake.gone", names);
  return t(cause === "body" ? "snake.took" : `snake.${cause}`, names);
}

/** @type {(session: Session, diff: import("./world.js").Diff) => DeathLine[]} */
export const deathLines = (session, { died = [] }) =>
  died.map((death) => ({ seat: death.seat, text: deathWords(session, death) }));

/** It is worded afresh each time, so that it follows a rename or a removal. @type {(state: State) => FeedLine[]} */
export function feed({ host, deaths, removed, followed }) {
  const shown = deaths.filter(({ seat }) => !removed.has(seat));
  return shown.map((death) => ({
    text: deathWords(host.session, death),
    mine: death.seat === followed || death.by === followed,
  }));
}

/** What the player should hear of the latest tick. @type {(state: State, diff: import("./world.js").Diff) => string} */
export function news(state, { died = [] }) {
  const { session } = state.host;
  const world = latest(state);
  const own = died.find(({ seat }) => seat === steeredSeat(session));
  const cause = own && t(`snake.you.${own.cause}`, { by: nameAt(session, own.by) });
  if (cause) return world.crash_halves ? t("snake.halved", { cause }) : cause;

  const warningTicks = Math.floor(WARNING_MS / world.tick_ms);
  return world.margin === 0 && world.closes_at === world.tick + warningTicks ? t("snake.closing") : "";
}

/** @type {(state: State, dir: Dir) => string} */
export function warning(state, dir) {
  const snake = ownSnake(state);
  if (!snake?.body.length) return "";
  return hitsWall(latest(state), snake.body[0], state.steering.nextStep(snake, dir)) ? t("snake.wall.ahead") : "";
}

/** @param {State} state */
export function ending(state) {
  const { session } = state.host;
  const { snakes, width, height } = latest(state);
  if (!snakes.length) return "";
  const { seat, body, remains } = ownSnake(state) ?? snakes[0];
  if (body.length) return body.length === width * height ? t("snake.filled") : "";
  // A snake that would have come back did not end the round.
  if (!deathIsFinal(latest(state))) return "";
  // A snapshot does not say how a snake died.
  if (!remains) return t("snake.crashed");
  const { death } = remains;
  if (seat === session.seat) return t(`snake.you.${death.cause}`, { by: nameAt(session, death.by) });
  return deathWords(session, death);
}

/** @param {State} state */
export function describe(state) {
  const snake = snakeAt(latest(state), state.followed);
  const head = snake?.body[0];
  const [food] = latest(state).food;
  if (!head || !food) return "";
  const [x, y] = head;
  const [foodX, foodY] = food;
  return t("snake.where", { x: x + 1, y: y + 1, dir: t(snake.dir), foodX: foodX + 1, foodY: foodY + 1 });
}
