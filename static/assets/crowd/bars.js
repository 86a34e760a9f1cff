// Each seat's name, score and head count, and for those who do not vote, how its votes stand.

import { fill, h, refill, setVariables } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { nameTag, seatColor } from "../lib/ui.js";
import { steeredSeat } from "../session/state.js";
import { arrow, DIRECTIONS } from "./arrows.js";
import { headCount } from "./teams.js";

class Bar {
  #fill = h("i");
  #count = h("span");
  #word = h("span", "unseen");

  /** @param {Dir} dir */
  constructor(dir) {
    this.dir = dir;
    this.el = h("div", "votes", h("div", "track", this.#fill), h("p", "", arrow(dir), this.#word, this.#count));
  }

  /** @type {(tally: Server.Tally | undefined, played: Dir | undefined) => void} */
  draw(tally, played) {
    const votes = tally?.[this.dir] ?? 0;
    const most = Math.max(1, ...DIRECTIONS.map((dir) => tally?.[dir] ?? 0));
    setVariables(this.#fill, { share: votes / most });
    refill(this.#count, votes, () => number(votes));
    refill(this.#word, this.dir, () => t(this.dir));
    this.el.classList.toggle("played", played === this.dir);
  }
}

class Row {
  heading = h("div", "seat-heading");
  bars = DIRECTIONS.map((dir) => new Bar(dir));
  chart = h("div", "vote-chart", ...this.bars.map(({ el }) => el));
  el = h("li", "", this.heading, this.chart);
}

export class Bars {
  el = h("ul", "tallies");
  /** By seat. @type {Map<number, Row>} */
  #rows = new Map();
  /** @type {Server.Tally[]} */
  #now = [];
  /** @type {Server.Tally[]} */
  #lastBeat = [];

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
  }

  /** A beat's final count stays up until the next beat has votes, so that it can be read. @param {Incoming} message */
  follow(message) {
    if (message.type === "snapshot") {
      this.#now = [];
      this.#lastBeat = [];
    }
    if (message.type === "votes" || message.type === "beat") this.#now = message.tallies;
    if (message.type === "beat") this.#lastBeat = message.tallies;
  }

  /** @param {SeatScore[]} scores */
  draw(scores) {
    const players = this.session.players.filter(({ left, removed }) => !left && !removed);
    const seats = players.map(({ seat }) => seat);
    if (seats.join() !== [...this.#rows.keys()].join()) {
      this.#rows = new Map(seats.map((seat) => [seat, new Row()]));
      fill(this.el, ...[...this.#rows.values()].map(({ el }) => el));
    }
    for (const player of players) {
      const row = this.#rows.get(player.seat);
      if (row) this.#drawRow(row, player, scores.find(({ seat }) => seat === player.seat)?.score ?? 0);
    }
  }

  /** @type {(row: Row, player: Player, score: number) => void} */
  #drawRow(row, player, score) {
    const { seat, team } = player;
    const heads = team && headCount(this.session, seat);
    const isMine = seat === steeredSeat(this.session);
    setVariables(row.el, { color: seatColor(seat) });
    row.el.classList.toggle("mine", isMine);
    refill(row.heading, [player, heads, score, isMine], () => [
      isMine && team ? h("span", "name", t("team.yours", { name: player.name })) : nameTag(player),
      heads && h("small", "", heads),
      h("b", "", number(score)),
    ]);
    // Voters are not sent the count while a beat is open, and a seat with one player has nothing to count.
    row.chart.hidden = !team || this.session.team !== undefined;
    if (row.chart.hidden) return;
    const tally = this.#now.find((tally) => tally.seat === seat);
    const played = this.#lastBeat.find((tally) => tally.seat === seat)?.played;
    for (const bar of row.bars) bar.draw(tally, played);
  }
}
