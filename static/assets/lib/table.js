// Tables of results and scores.

import { detailValue, gameInfo, term } from "./catalog.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";
import { icon } from "./pixels.js";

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

/** @returns {Column<{replay: string, score: number}>} */
export const replayColumn = () => ({
  title: t("replay"),
  kind: "action",
  cell: ({ replay, score }) => {
    const label = t("replay.of", { score });
    return h(
      "a",
      { href: `#/replay/${replay}`, class: "button square", "aria-label": label, title: label },
      icon("play"),
    );
  },
});
