// The leaders of a round in play, beside its board.

import { h, refill } from "../lib/dom.js";
import { number } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { nameTag, nameText, swatch } from "../lib/ui.js";
import { playerAt } from "./room.js";

useStyles("css/standings.css");

/** Standings that shuffle any faster cannot be read. */
const REDRAW_MS = 600;
const LEADERS = 12;

export class Standings {
  #list = h("ol", "standings");
  #drawnAt = Number.NEGATIVE_INFINITY;

  /** @param {Room} room @param {HTMLElement} parent */
  constructor(room, parent) {
    this.room = room;
    parent.prepend(this.#list);
  }

  /**
   * Only the rows that changed are built again, which keeps a crowded round's frames short.
   * @param {import("./stage.js").Ranked[]} ranks
   */
  draw(ranks) {
    const { room } = this;
    const list = this.#list;
    if (room.status === "running" && performance.now() - this.#drawnAt < REDRAW_MS) return;
    this.#drawnAt = performance.now();
    const shown = ranks.filter(({ seat }, index) => index < LEADERS || seat === room.seat);
    while (list.children.length > shown.length) list.lastChild?.remove();
    for (const [index, { seat, score, place, out }] of shown.entries()) {
      const row = /** @type {HTMLElement} */ (list.children[index] ?? list.appendChild(h("li")));
      const player = playerAt(room, seat);
      row.classList.toggle("mine", seat === room.seat);
      row.classList.toggle("out", !!(out || player?.left || !player?.connected));
      refill(row, [seat, score, place, player && nameText(player, room.players)], () => [
        h("span", "place", place),
        swatch(seat),
        player && nameTag(player, room.players),
        h("b", "", number(score)),
      ]);
    }
  }
}
