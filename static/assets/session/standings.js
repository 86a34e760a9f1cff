// What stands beside the board in a round for several: the leaders, the feed, and a word for whoever is out.

import { h, refill } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { nameTag, nameText, swatch } from "../lib/ui.js";
import { followedSeat, playerAt } from "./state.js";

useStyles("css/standings.css");

/** @typedef {import("./stage.js").Ranked} Ranked */

/** Standings that shuffle any faster cannot be read. */
const REDRAW_MS = 600;
const LEADERS = 12;

export class Standings {
  #list = h("ol", "standings");
  #feed = h("ul", "feed");
  #sideline = h("div", { class: "sideline", role: "status" });
  #drawnAt = Number.NEGATIVE_INFINITY;
  /** @type {Player[]} */
  #drawnPlayers = [];

  /** @param {Session} session @param {HTMLElement} parent */
  constructor(session, parent) {
    this.session = session;
    parent.prepend(this.#sideline, this.#list, this.#feed);
  }

  /** @type {(ranks: Ranked[], view: View, sidelined: Ranked | undefined) => void} */
  draw(ranks, view, sidelined) {
    const { session } = this;
    this.#drawSideline(sidelined, ranks.length, view);
    // A change of players does not wait, since it may take a name away.
    const canWait = session.status === "running" && session.players === this.#drawnPlayers;
    if (canWait && performance.now() - this.#drawnAt < REDRAW_MS) return;
    this.#drawnAt = performance.now();
    this.#drawnPlayers = session.players;
    this.#drawLeaders(ranks);
    this.#drawFeed(ranks.length > 0 ? view.feed?.() : undefined);
  }

  /** Only the rows that changed are built again, which keeps a crowded round's frames short. @param {Ranked[]} ranks */
  #drawLeaders(ranks) {
    const { session } = this;
    const list = this.#list;
    const followed = followedSeat(session);
    const shown = ranks.filter(({ seat }, index) => index < LEADERS || seat === followed);
    while (list.children.length > shown.length) list.lastChild?.remove();
    for (const [index, { seat, score, place, out }] of shown.entries()) {
      const row = /** @type {HTMLElement} */ (list.children[index] ?? list.appendChild(h("li")));
      const player = playerAt(session, seat);
      row.classList.toggle("mine", seat === followed);
      row.classList.toggle("out", !!(out || player?.left || !player?.connected));
      refill(row, [seat, score, place, out, player && nameText(player, session.players)], () => [
        h("span", "place", place),
        swatch(seat),
        player && nameTag(player, session.players),
        // Those who are out are placed by how long they lasted, so a score beside them would look wrong.
        h("b", "", out ? t("out") : number(score)),
      ]);
    }
  }

  /** @param {FeedLine[] | undefined} lines */
  #drawFeed(lines) {
    this.#feed.hidden = !lines;
    refill(this.#feed, lines, () => {
      this.#feed.setAttribute("aria-label", t("feed"));
      return lines?.map(({ text, mine }) => h("li", mine ? "mine" : "", text));
    });
  }

  /** @type {(own: Ranked | undefined, total: number, view: View) => void} */
  #drawSideline(own, total, view) {
    const why = own && view.ending?.();
    refill(this.#sideline, own && [own.place, total, why], () => {
      if (!own) return null;
      const heading = own.out ? [h("b", "", t("out.title")), why && h("p", "why", why)] : h("b", "", why);
      return [heading, h("p", "", t("out.place", { place: own.place, total }))];
    });
  }
}
