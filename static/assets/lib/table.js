// Tables of results and scores.

import { detailValue, gameInfo, term } from "./catalog.js";
import { h } from "./dom.js";
import { duration, number, t } from "./i18n.js";
import { badge, iconLink } from "./ui.js";

/**
 * `kind` is the class of the column's cells. A "minor" column is left out where there is little room.
 * @template Row
 * @typedef {{title: string, kind?: string, cell: (row: Row) => Child}} Column
 */

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => boolean} isMine
 * @param {Column<Row>[]} columns
 */
export function table(rows, isMine, columns) {
  const head = h(
    "tr",
    "",
    columns.map(({ title, kind }) => h("th", { scope: "col", class: kind }, title)),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      { "aria-current": isMine(row) && "true" },
      columns.map(({ kind, cell }) => h("td", kind, cell(row))),
    ),
  );
  return h("div", "table", h("table", "", h("thead", "", head), h("tbody", "", body)));
}

/** What a game adds to a score. @param {string} game @returns {Column<{details: Server.Details}>[]} */
export const detailColumns = (game) =>
  (gameInfo(game)?.details ?? []).map((name) => ({
    title: term(name),
    kind: "minor",
    cell: ({ details }) => detailValue(name, details[name] ?? 0),
  }));

/** @typedef {{score: number, duration_ms?: number | null}} Timed */

/** Old scores have no duration. @param {Timed} score */
const durationText = ({ duration_ms: ms }) => (typeof ms === "number" ? duration(ms / 1000) : "");

/** On a phone the duration goes under the score, since it has no column. @returns {Column<Timed>[]} */
export const scoreColumns = () => [
  { title: t("score"), kind: "strong", cell: (row) => [number(row.score), h("small", "folded", durationText(row))] },
  { title: t("duration"), kind: "minor", cell: durationText },
];

/**
 * Each replay follows the player whose score it is. A sealed one has no link.
 * @template {{replay: string, score: number, sealed?: boolean}} Row
 * @param {(row: Row) => string} playerOf
 * @returns {Column<Row>}
 */
export const replayColumn = (playerOf) => ({
  title: t("replay"),
  kind: "action",
  cell: (row) => {
    if (row.sealed) return badge("lock", t("error.sealed"));
    return iconLink(`#/replay/${row.replay}?player=${playerOf(row)}`, "play", t("replay.of", { score: row.score }));
  },
});
