// The end of a solo round: why it ended, the score, this game's place, and the next player to beat.

import { dailyEnding } from "../daily/ending.js";
import { word } from "../daily/words.js";
import { detailValue, term } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { loaded, useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { sound } from "../lib/sound.js";
import { button, link, nameTag, nameText, say } from "../lib/ui.js";
import { getBoard, withQuery } from "../net/http.js";
import { roundOf, shareButton } from "../sharing/share.js";
import { isHost } from "./state.js";
import "./taps.js";
import { whyUnlisted } from "./unlisted.js";

useStyles("css/finish.css");

/** @typedef {import("../sharing/text.js").Daily} Daily */

/** @type {(context: Context, stage: import("./stage.js").Stage) => Part} */
export function finish(context, { view, best }) {
  const { session, send } = context;
  const result = session.results?.[0];
  const score = result?.score ?? 0;
  const unlisted = result ? whyUnlisted(session, result) : "";
  const [player] = session.players;
  const mine = isHost(context);
  const record = mine && !unlisted && best !== undefined && score > best && t("over.record");
  const why = whyOver(session, view);
  if (record) sound("win");
  say([t("over"), why, record, `${t("score")} ${score}`].filter(Boolean).join(". "));

  const verdict = [
    h("h2", "", t("over")),
    !mine && player && h("p", "whose", nameTag(player)),
    why && h("p", "why", why),
    h("p", "final", number(score)),
    record && h("p", "record", icon("crown"), record),
  ];
  /** It gets the rank and the streak when they come. @type {Daily | undefined} */
  const daily = session.date ? { date: session.date } : undefined;
  const again = [icon("again"), daily ? word("practise") : t("again"), h("kbd", "", "R")];
  const actions = [
    mine && button(again, () => send({ type: "again" }), "primary"),
    session.replay && !context.projector && shareButton(() => ({ ...roundOf(session), daily })),
    session.replay && link(withQuery(`#/replay/${session.replay}`, { player: player?.id }), t("replay")),
    link(withQuery("#/scores", { game: session.game, mode: session.mode, date: session.date }), t("scores")),
  ];
  const el = h("div", `card finish ${daily ? "daily" : ""}`, [
    h("div", "verdict", verdict),
    h("div", "facts", h("p", "muted", detailsLine(session)), standing(context, score, unlisted, daily)),
    !context.projector && h("div", "row", actions),
  ]);
  return { el };
}

/** @type {(session: Session, view: View | undefined) => string} */
export const whyOver = (session, view) => view?.ending?.() || (session.time_up ? t("over.time") : "");

/** What the game adds to a solo score, such as the largest tile. @param {Session} session */
export function detailsLine({ results }) {
  const details = Object.entries(results?.[0]?.details ?? {});
  return details.map(([name, value]) => `${term(name)} ${detailValue(name, value)}`).join(" · ");
}

/**
 * Where the score stands on the leaderboard, or why that is not known.
 * @type {(context: Context, score: number, unlisted: string, daily: Daily | undefined) => Child}
 */
function standing(context, score, unlisted, daily) {
  const { session } = context;
  const el = h("div", { class: "standing", role: "status" });
  async function fetchRank() {
    fill(el);
    try {
      fill(el, await (daily ? dailyEnding(session, unlisted, daily) : rankLines(context, score)));
    } catch {
      fill(el, t("over.norank"), !context.projector && button(t("retry"), fetchRank));
    }
  }
  if (!session.stored) fill(el, t("over.unstored"));
  else if (session.rematch) showWinner(el, session, session.rematch.original);
  else if (unlisted && !daily) fill(el, unlisted);
  else fetchRank();
  return el;
}

/** @type {typeof import("../replay/rival.js").showWinner} */
async function showWinner(el, session, original) {
  const rival = await loaded(import("../replay/rival.js"));
  await rival.showWinner(el, session, original);
}

/** @type {(context: Context, score: number) => Promise<Child>} */
async function rankLines(context, score) {
  const { game, mode, players, replay } = context.session;
  const [player] = players;
  const { scores, total, place } = await getBoard({ game, mode, score, around: player.id, limit: 3, bots: player.bot });
  const index = scores.findIndex((row) => row.player.id === player.id);
  const best = scores[index];
  // A leaderboard lists only each player's best game. Any other has just the place that it would take.
  const isBest = best !== undefined && best.replay === replay;
  const lines = [];
  if (isBest) lines.push(h("b", "", t("over.rank", { rank: best.rank, total })));
  else lines.push(h("b", "", place ? t("over.place", { place }) : t("over.zero")));
  if (best && !isBest) lines.push(h("p", "", t("over.best", { score: best.score, rank: best.rank, total })));
  if (best && isHost(context)) lines.push(h("p", "", goal(scores[index - 1], scores)));
  return lines;
}

/** @type {(next: Server.Row | undefined, rows: Server.Row[]) => string} */
function goal(next, rows) {
  if (!next) return t("over.top");
  const crowd = rows.map((row) => row.player);
  return t("over.next", { name: nameText(next.player, crowd), score: next.score });
}
