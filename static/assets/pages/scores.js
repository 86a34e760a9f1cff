// The leaderboards. What is shown is in the address, so that it can be shared.

import { reportColumn } from "../admin/report.js";
import { challengesOn, dayHeader } from "../daily/board.js";
import { gameInfo, games, gameTitle, isDaily, modeAbout, openModes, term } from "../lib/catalog.js";
import { every, fill, h, refill } from "../lib/dom.js";
import { choice, toggle } from "../lib/forms.js";
import { number, t, when } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { me } from "../lib/storage.js";
import { detailColumns, replayColumn, scoreColumns, table } from "../lib/table.js";
import { button, errorText, link, nameTag, setTitle } from "../lib/ui.js";
import { getBoard, withQuery } from "../net/http.js";
import { word } from "./words.js";

useStyles("css/tables.css", "css/forms.css");

const PAGE = 10;
const POLL_MS = 3000;
const PERIODS = ["all", "week", "day"];

/**
 * @typedef {object} Filter
 * @property {string} game
 * @property {string} mode
 * @property {string} period which a daily challenge does not have
 * @property {string} date of a daily challenge, or "" for today's
 * @property {boolean} bots
 * @property {number} offset
 * @property {string} around
 */

/** The filter nearest to `asked` that names a real board. @param {Record<string, unknown>} asked @returns {Filter} */
function filterFrom(asked) {
  const info = gameInfo(String(asked.game)) ?? games[0];
  const { game } = info;
  const modes = openModes(info);
  const listed = modes.find(({ mode }) => mode === asked.mode) ?? modes[0];
  return {
    game,
    mode: listed.mode,
    period: isDaily(listed) ? "" : (PERIODS.find((period) => period === asked.period) ?? PERIODS[0]),
    date: isDaily(listed) ? String(asked.date ?? "") : "",
    bots: String(asked.bots) === "true",
    offset: Math.max(0, Math.floor(Number(asked.offset)) || 0),
    around: String(asked.around ?? ""),
  };
}

/** @type {Page} */
export async function open(main, _path, signal) {
  let filter = filterFrom(Object.fromEntries(new URLSearchParams(location.hash.toLowerCase().split("?")[1])));
  const filters = h("div", "row");
  const day = h("div", "day stack");
  const absence = h("p", { class: "absence muted", role: "status" });
  const board = h("div");
  const footer = h("div", "heading");

  /** A player who was found stays found from board to board, until a page is turned. @param {Partial<Filter>} change */
  function go(change) {
    filter = filterFrom({ ...filter, offset: 0, ...change });
    history.replaceState(history.state, "", withQuery("#/scores", filter));
    return load();
  }

  async function load() {
    const asked = filter;
    const { game, mode, period, bots } = asked;
    refill(filters, [game, mode, period, bots], () => filterControls(asked, go));
    try {
      const daily = period ? undefined : await challengesOn(asked.date);
      // A date that the server refuses, such as one still to come, gives way to today.
      if (daily === null) return void go({ date: "" });
      let answer = await getBoard({ ...asked, limit: PAGE });
      const isAbsent = !!asked.around && answer.total > 0 && answer.scores.length === 0;
      if (isAbsent) answer = await getBoard({ ...asked, around: "", offset: 0, limit: PAGE });
      if (asked !== filter || signal.aborted) return;
      if (answer.scores.length === 0 && asked.offset) return void go({});
      refill(day, [game, daily?.date, daily?.today], () => daily && dayHeader(daily, game, (date) => go({ date })));
      refill(absence, isAbsent, () => isAbsent && word("scores.absent"));
      refill(board, [answer, asked.around], () =>
        answer.total ? scoreTable(answer, asked.around) : emptyBoard(asked),
      );
      refill(footer, [asked, answer.total, answer.scores[0]?.rank], () => answer.total > 0 && pager(asked, answer, go));
    } catch (error) {
      refill(board, "failed", () => h("p", "empty", errorText(error)));
    }
  }

  await load();
  if (signal.aborted) return;
  setTitle(t("scores"));
  fill(main, h("div", "page narrow", h("h1", "", t("scores")), filters, h("div", "card", day, absence, board, footer)));
  every(POLL_MS, signal, load);
}

/** @type {(filter: Filter, go: (change: Partial<Filter>) => void) => Child} */
function filterControls({ game, mode, period, bots }, go) {
  const modes = openModes(gameInfo(game) ?? games[0]);
  return [
    choice(
      "game",
      t("game"),
      games.map((info) => [info.game, gameTitle(info.game)]),
      game,
      (game) => go({ game }),
    ),
    choice(
      "mode",
      t("mode"),
      modes.map((info) => [info.mode, term(info.mode)]),
      mode,
      (mode) => go({ mode }),
    ),
    !!period &&
      choice(
        "period",
        t("period"),
        PERIODS.map((name) => [name, t(`period.${name}`)]),
        period,
        (period) => go({ period }),
      ),
    toggle("bots", t("bots"), bots, (bots) => go({ bots })),
  ];
}

/** @type {(board: Server.BoardPage, sought: string) => HTMLElement} */
function scoreTable({ game, scores, reportable, sealed }, sought) {
  const crowd = scores.map((row) => row.player);
  const rows = scores.map((row) => ({ ...row, sealed: sealed && row.player.id !== me()?.id }));
  return table(rows, (row) => row.player.id === (sought || me()?.id), [
    { title: t("rank"), kind: "rank", cell: ({ rank }) => h("span", `medal-${rank}`, number(rank)) },
    {
      title: t("player"),
      kind: "who",
      cell: ({ player }) => h("a", { href: `#/player/${player.id}` }, nameTag(player, crowd)),
    },
    ...scoreColumns(),
    ...detailColumns(game),
    { title: t("when"), kind: "minor", cell: (row) => when(row.at) },
    replayColumn((/** @type {Server.Row} */ row) => row.player.id),
    ...(reportable ? [reportColumn()] : []),
  ]);
}

/** @param {Filter} filter */
function emptyBoard(filter) {
  const title = h("h2", "", word("scores.none"));
  // A day's own heading offers its challenge.
  if (!filter.period) return h("div", "empty", title);
  const play = link(`#/play/${filter.game}/${filter.mode}`, t("play"), "primary");
  return h("div", "empty", title, h("p", "", modeAbout(filter)), !filter.bots && play);
}

/** @type {(filter: Filter, board: Server.BoardPage, go: (change: Partial<Filter>) => void) => Child} */
function pager(filter, { scores, total }, go) {
  const first = scores[0].rank;
  const last = first + scores.length - 1;
  /** @type {(id: string, label: string, change: Partial<Filter>, disabled: boolean) => HTMLElement} */
  const step = (id, label, change, disabled) =>
    Object.assign(
      button(label, () => go(change)),
      { id, disabled },
    );
  const csv = link(withQuery("scores", { ...filter, around: "", offset: 0, limit: "all", format: "csv" }), t("export"));
  // The server names the file.
  csv.download = "";
  return [
    h("p", { class: "muted", role: "status" }, word("scores.range", { first, last, total })),
    h("div", "row", [
      step("previous", t("scores.previous"), { around: "", offset: first - 1 - PAGE }, first === 1),
      step("next", t("scores.next"), { around: "", offset: last }, last >= total),
      me() && step("mine", word("scores.mine"), { around: me()?.id }, false),
      csv,
    ]),
  ];
}
