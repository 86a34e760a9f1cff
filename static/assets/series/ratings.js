// A party's ratings as a table, with a bar for each interval. It claims no order that the rounds have not shown.

import { every, h, refill, setVariables } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { me } from "../lib/storage.js";
import { table } from "../lib/table.js";
import { nameTag, nameText, swatch } from "../lib/ui.js";
import { get } from "../net/http.js";
import { word } from "./words.js";

useStyles("css/tables.css", "css/standings.css", "series/series.css");

const POLL_MS = 1000;
/** A whole class fits on the projector. */
const PROJECTOR_ROWS = 32;

/** @typedef {Server.RatedStanding} Row */

/** The best and the worst place that the intervals allow, such as "2–5". @type {(row: Row, rows: Row[]) => string} */
function placeText({ rating }, rows) {
  const best = 1 + rows.filter((other) => other.rating.low > rating.high).length;
  const worst = rows.length - rows.filter((other) => other.rating.high < rating.low).length;
  return best === worst ? String(best) : `${best}–${worst}`;
}

/** @param {Row[]} rows the best first */
export function verdict(rows) {
  if (rows.length < 2) return "";
  if (placeText(rows[0], rows) !== "1") return word("verdict.close");
  return word("verdict.clear", { name: nameText(rows[0], rows) });
}

/** Makes bars on one scale. A newcomer's wide interval runs off its ends, or it would shrink the rest. @param {Row[]} rows */
function barsFor(rows) {
  const mostRounds = Math.max(...rows.map(({ rounds }) => rounds));
  const settled = rows.filter(({ rounds }) => rounds >= mostRounds / 2);
  const marks = [
    ...settled.flatMap(({ rating }) => [rating.low, rating.high]),
    ...rows.map(({ rating }) => rating.value),
  ];
  const left = Math.min(...marks);
  const span = Math.max(...marks) - left;
  const along = (/** @type {number} */ rating) => `${Math.min(100, Math.max(0, (100 * (rating - left)) / span))}%`;
  return (/** @type {Row} */ { rating: { low, value, high } }) => {
    const label = word("interval.of", { low, high });
    const bar = h("span", { class: "range", role: "img", "aria-label": label, title: label });
    return setVariables(bar, { low: along(low), value: along(value), high: along(high) });
  };
}

/** @param {number} mean */
const meanText = (mean) => (mean < 100 ? mean.toFixed(1) : number(Math.round(mean)));

/** @param {Row} row */
const ratingText = ({ rating }) => [
  rating.value,
  h("small", "muted", ` ±${Math.ceil((rating.high - rating.low) / 2)}`),
];

/**
 * @param {Context} context
 * @param {Row[]} rows the best first
 * @param {Player[]} inReplay those who get their seat's colour
 */
function ratingsTable({ projector }, rows, inReplay) {
  if (rows.length === 0) return h("p", "muted", word("ratings.none"));
  const shown = projector ? rows.slice(0, PROJECTOR_ROWS) : rows;
  /** @param {Row} row */
  function who(row) {
    const seat = inReplay.find(({ id }) => id === row.id)?.seat;
    return h("div", "", seat !== undefined && swatch(seat), nameTag(row, rows));
  }
  const el = table(shown, (row) => !projector && row.id === me()?.id, [
    { title: t("place"), kind: "rank", cell: (row) => placeText(row, rows) },
    { title: t("player"), kind: "who", cell: who },
    { title: word("rating"), kind: "strong", cell: ratingText },
    { title: word("interval"), kind: "bars", cell: barsFor(shown) },
    { title: word("mean"), kind: "minor", cell: (row) => meanText(row.mean_score) },
    { title: word("missed"), kind: "minor", cell: (row) => number(row.missed) },
  ]);
  return [
    setVariables(el, { rows: shown.length }),
    rows.length > shown.length && h("p", "muted", t("more.n", { n: rows.length - shown.length })),
    h("p", "muted note", word("ratings.about")),
  ];
}

/** Messages leave the ratings out, so they are fetched whenever the standings have changed. */
export class Ratings {
  el = h("div", "ratings");
  /** The best first. @type {Row[]} */
  rows = [];
  /** @type {Player[]} */
  inReplay = [];
  onchange = () => {};

  /** The standings that `rows` belong to. */
  #fetchedFor = "";
  #isFetching = false;

  /** @param {Context} context */
  constructor(context) {
    this.context = context;
  }

  /** @param {AbortSignal} signal */
  follow(signal) {
    every(POLL_MS, signal, () => this.#fetch());
    this.#fetch();
  }

  draw() {
    refill(this.el, [this.rows, this.inReplay], () => ratingsTable(this.context, this.rows, this.inReplay));
  }

  async #fetch() {
    const { code, party } = this.context.session;
    const wanted = JSON.stringify([party?.rounds, party?.standings]);
    if (this.#isFetching || wanted === this.#fetchedFor) return;
    this.#isFetching = true;
    // The next poll tries again, and the page already says when the server is away.
    const answer = /** @type {Server.Standings | null} */ (await get(`sessions/${code}/standings`).catch(() => null));
    this.#isFetching = false;
    if (!answer) return;
    this.#fetchedFor = wanted;
    this.rows = answer.standings.sort((a, b) => b.rating.value - a.rating.value);
    this.draw();
    this.onchange();
  }
}
