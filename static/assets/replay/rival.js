// In a rematch, the player of the original round: their score at the same move or tick, and at the end, who won.

import { fill, h, refill } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { sound } from "../lib/sound.js";
import { nameText } from "../lib/ui.js";
import { getReplay } from "../net/replays.js";
import { word } from "./words.js";

useStyles("replay/rival.css");

/** @type {(original: string) => Promise<Server.Progress | undefined>} */
const fetchProgress = (original) =>
  /** @type {Promise<Server.Progress>} */ (getReplay(`${original}/progress`)).catch(() => undefined);

/** After its last step, a round's score stands. @type {(progress: Server.Progress, step: number) => number} */
const scoreAt = ({ scores }, step) => scores.findLast(([reached]) => reached <= step)?.[1] ?? 0;

export class Rival {
  /** For the stage's figures. */
  figure = h("div", { class: "rival", hidden: true });
  /** For the stage's title. */
  goal = h("span", { class: "goal", hidden: true });
  /** @type {Server.Progress | undefined} */
  #progress;
  /** The replay that `#progress` is of. */
  #original = "";

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
  }

  /** Call it on each snapshot. One follows every reconnection, so a read that failed is tried again. */
  async load() {
    const original = this.session.rematch?.original;
    if (!original || (original === this.#original && this.#progress)) return;
    this.#progress = await fetchProgress(original);
    this.#original = original;
  }

  draw() {
    const { rematch } = this.session;
    const progress = rematch?.original === this.#original ? this.#progress : undefined;
    this.figure.hidden = !progress;
    this.goal.hidden = !progress;
    if (!rematch || !progress) return;
    const { name } = progress.player;
    const score = scoreAt(progress, rematch.step);
    const title = word("rival.so_far", { name: nameText(progress.player, []) });
    refill(this.figure, [name, score], () => [h("dt", { title }, h("bdi", "", name)), h("dd", "", number(score))]);
    refill(this.goal, rematch.original, () => word("rival.goal", { score: scoreAt(progress, progress.steps) }));
  }
}

/**
 * Fills `el` with who won. If the original has gone, it can say only that the round is not ranked.
 * @type {(el: HTMLElement, session: Session, original: string) => Promise<void>}
 */
export async function showWinner(el, session, original) {
  const progress = await fetchProgress(original);
  if (!progress) return fill(el, t("unranked.rematch"));
  const name = nameText(progress.player, session.players);
  const score = scoreAt(progress, progress.steps);
  const lead = (session.results?.[0]?.score ?? 0) - score;
  if (lead > 0 && session.seat !== null) sound("win");
  const replay = h("a", { href: `#/replay/${original}` }, word("rival.replay", { name, score }));
  fill(el, h("b", "winner", verdict(session, name, lead)), replay);
}

/** @type {(session: Session, name: string, lead: number) => string} */
function verdict({ players, seat }, name, lead) {
  if (lead === 0) return word("rival.tie", { name });
  if (lead < 0) return word("rival.winner", { name, margin: -lead });
  if (seat === null) return word("rival.winner", { name: nameText(players[0], []), margin: lead });
  return word("rival.beaten", { name, margin: lead });
}
