// The table of a finished round for several players: each place, and what decided it.

import { term } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { duration, number, t, tOr } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { detailColumns, table } from "../lib/table.js";
import { nameTag } from "../lib/ui.js";
import { playerAt } from "./state.js";
import { whyUnlisted } from "./unlisted.js";

useStyles("css/tables.css", "css/results.css");

/** @typedef {Server.SeatResult} Result */
/** @typedef {import("../lib/table.js").Column<Result>} Column */

/**
 * @param {Session} session
 * @param {string | null | undefined} you the id of the player whose row is marked
 * @param {number} [room] the most rows, on a screen that cannot scroll. No winner is ever left out
 */
export function resultsTable(session, you, room = Number.POSITIVE_INFINITY) {
  const all = session.results ?? [];
  const winners = all.filter(({ place }) => place === 1);
  const tooManyWinners = winners.length > room;
  const rows = tooManyWinners ? winners : all.slice(0, room);
  const isYours = (/** @type {Result} */ row) => playerAt(session, row.seat)?.id === you;
  const yours = all.find(isYours);
  const unlisted = yours && whyUnlisted(session, yours);
  const names = () => winners.map((row) => h("li", "", nameOf(session, row)));
  return h("div", "round-results", [
    h("p", "muted", rule(all[0]?.ranking)),
    tooManyWinners ? h("ul", "winners", names()) : table(rows, isYours, columns(session, all)),
    rows.length < all.length && h("p", "muted", t("more.n", { n: all.length - rows.length })),
    unlisted ? h("p", "muted", unlisted) : null,
  ]);
}

/** @type {(session: Session, row: Result) => Child} */
function nameOf(session, { seat }) {
  const player = playerAt(session, seat);
  return player && nameTag(player, session.players);
}

/** @param {Result["ranking"]} ranking */
function rule(ranking) {
  if (!ranking) return "";
  const [first, second] = ranking.map(({ name }) => tOr(`ranking.${name}`, term(name)));
  return t("ranking.rule", { first, second });
}

/** @type {(session: Session, all: Result[]) => Column[]} */
function columns(session, all) {
  const first = all[0]?.ranking?.[0].name ?? "score";
  /** @type {Column[]} */
  const shown = [
    { title: t("place"), kind: "rank", cell: (row) => row.place },
    { title: t("player"), kind: "who", cell: (row) => nameOf(session, row) },
    { title: titleOf(first), kind: "strong", cell: (row) => decider(row, all) },
  ];
  if (first !== "score") shown.push({ title: t("score"), cell: (row) => number(row.score) });
  if (all.some(({ details }) => "takedowns" in details)) {
    shown.push({ title: titleOf("takedowns"), kind: "takedowns", cell: (row) => number(row.details.takedowns) });
  }
  // The first of a game's details, such as the largest tile, where there is room.
  shown.push(...detailColumns(session.game).slice(0, 1));
  shown.push({ title: t("points"), cell: (row) => `+${row.points ?? 0}` });
  return shown;
}

/** @param {string} name */
const titleOf = (name) => tOr(`measure.${name}`, term(name));

/**
 * The measure that decided a place, and under it the one that settled a tie.
 * @type {(row: Result, all: Result[]) => Child}
 */
function decider(row, all) {
  if (!row.ranking) return number(row.score);
  const [first, second] = row.ranking;
  const settledATie = all.some((other) => other.place !== row.place && other.ranking?.[0].value === first.value);
  // The score has a column of its own.
  if (!settledATie || second.name === "score") return inWords(first);
  const words = tOr(`ranking.tie.${second.name}`, "{value}").replace("{value}", inWords(second));
  return [inWords(first), h("small", "muted", words)];
}

/** Times have tenths, since one tick can decide a place. @param {Server.Measure} measure */
function inWords({ name, value }) {
  if (value === null) return t("ranking.alive");
  if (!name.endsWith("_ms")) return number(value);
  return `${duration(value / 1000)}.${Math.floor(value / 100) % 10}`;
}
