// Which list the operator is looking at: its controls, and the route that answers it.

import { games, openModes, roundTitle } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { choice, toggle } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { lineForm } from "../lib/line.js";
import { button, nameText } from "../lib/ui.js";
import { word } from "./words.js";

/**
 * @typedef {object} Place
 * @property {string} view
 * @property {string} search
 * @property {string} board a game and a mode with a slash between, or "" for every board
 * @property {string} period
 * @property {boolean} bots
 * @property {string} changes which kind of change the Undo view lists
 * @property {Server.Identity | null} player whose games are shown, in place of the view's list
 * @property {number} page
 * @typedef {(change: Partial<Place>) => void} Go
 */

/** @type {Place} */
export const START = {
  view: "names",
  search: "",
  board: "",
  period: "all",
  bots: false,
  changes: "reset",
  player: null,
  page: 0,
};

const VIEWS = ["names", "scores", "reports", "live", "changes"];
const ROWS = 25;
/** When every board is shown. */
const ROWS_OF_EACH_BOARD = 5;

/** @param {Place} place */
export function requestFor(place) {
  const { view, search, period, bots } = place;
  const limit = view === "scores" && !place.board && !place.player ? ROWS_OF_EACH_BOARD : ROWS;
  const paging = { limit, offset: place.page * limit };
  if (place.player) return { path: `players/${place.player.id}/scores`, query: paging };
  if (view === "names") return { path: "players", query: { ...paging, search } };
  if (view === "live") return { path: "sessions", query: { ...paging, search } };
  if (view === "reports") return { path: "reports", query: paging };
  if (view === "scores") {
    const [game, mode] = place.board.split("/");
    return { path: "scores", query: { ...paging, search, game, mode, period, bots } };
  }
  if (place.changes === "hidden") return { path: "scores/hidden", query: paging };
  return { path: "players", query: { ...paging, list: place.changes } };
}

/** @type {(place: Place, reports: number, go: Go) => HTMLElement} */
export function viewChoice(place, reports, go) {
  /** @type {[string, Child][]} */
  const views = VIEWS.map((view) => {
    const count = view === "reports" && reports > 0 && h("small", "mark warning", reports);
    return [view, h("span", "", word(`view.${view}`), count)];
  });
  return choice("view", word("view"), views, place.view, (view) => go({ view, search: "" }));
}

/** @type {(place: Place, go: Go) => Child} */
export function filters(place, go) {
  if (place.player) {
    const title = h("h2", "", word("games.of", { name: nameText(place.player, []) }));
    return [button(word("back"), () => go({})), title];
  }
  if (place.view === "reports") return null;
  if (place.view === "changes") {
    /** @type {[string, string][]} */
    const kinds = ["reset", "hidden", "bots", "barred"].map((kind) => [kind, word(`changes.${kind}`)]);
    return choice("changes", word("view.changes"), kinds, place.changes, (changes) => go({ changes }));
  }
  return [searchForm(place, go), place.view === "scores" && boardFilters(place, go)];
}

/** @type {(place: Place, go: Go) => HTMLElement} */
function searchForm(place, go) {
  const label = word(place.view === "live" ? "search.live" : "search.names");
  const box = { id: "search", type: "search", dir: "auto", required: false, value: place.search };
  return lineForm(label, box, word("search"), (search) => go({ search: search.trim() }));
}

/** @type {(place: Place, go: Go) => Child} */
function boardFilters(place, go) {
  const picker = h(
    "select",
    { id: "board", "aria-label": word("board") },
    h("option", { value: "" }, word("board.all")),
  );
  for (const info of games) {
    const { game } = info;
    for (const { mode } of openModes(info)) {
      picker.append(h("option", { value: `${game}/${mode}` }, roundTitle({ game, mode })));
    }
  }
  picker.value = place.board;
  picker.onchange = () => go({ board: picker.value });
  /** @type {[string, string][]} */
  const periods = ["all", "week", "day"].map((period) => [period, t(`period.${period}`)]);
  return [
    picker,
    toggle("bots", t("bots"), place.bots, (bots) => go({ bots })),
    choice("period", t("period"), periods, place.period, (period) => go({ period })),
  ];
}
