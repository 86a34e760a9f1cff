// The leaders of a round in play, beside its board.

import { h, refill } from "../lib/dom.js";
import { number } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { nameTag, nameText, swatch } from "../lib/ui.js";
import { playerAt } from "./state.js";

useStyles("css/standings.css");

/** Standings that shuffle any faster cannot be read. */
const REDRAW_MS = 600;
const LEADERS = 12;

export class Standings {
  #list = h("ol", "standings");
  #drawnAt = Number.NEGATIVE_INFINITY;

  /** @param {Session} session @param {HTMLElement} parent */
  constructor(session, parent) {
    this.session = session;
    parent.prepend(this.#list);
  }

  /**
   * Only the rows that changed are built again, which keeps a crowded round's frames short.
   * @param {import("./stage.js").Ranked[]} ranks
   */
  draw(ranks) {
    const { session } = this;
    const list = this.#list;
    if (session.status === "running" && performance.now() - this.#drawnAt < REDRAW_MS) return;
    this.#drawnAt = performance.now();
    const shown = ranks.filter(({ seat }, index) => index < LEADERS || seat === session.seat);
    while (list.children.length > shown.length) list.lastChild?.remove();
    for (const [index, { seat, score, place, out }] of shown.entries()) {
      const row = /** @type {HTMLElement} */ (list.children[index] ?? list.appendChild(h("li")));
      const player = playerAt(session, seat);
      row.classList.toggle("mine", seat === session.seat);
      row.classList.toggle("out", !!(out || player?.left || !player?.connected));
      refill(row, [seat, score, place, player && nameText(player, session.players)], () => [
        h("span", "place", place),
        swatch(seat),
        player && nameTag(player, session.players),
        h("b", "", number(score)),
      ]);
    }
  }
}
