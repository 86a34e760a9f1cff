// The leaderboards. What is shown is in the address, so that it can be shared.

import { gameInfo, games, gameTitle, modeAbout, modeInfo, term } from "../lib/catalog.js";
import { every, fill, h, refill } from "../lib/dom.js";
import { choice, toggle } from "../lib/forms.js";
import { number, t, when } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { me } from "../lib/storage.js";
import { detailColumns, replayColumn, table } from "../lib/table.js";
import { button, errorText, link, nameTag, setTitle, toast } from "../lib/ui.js";
import { getBoard, withQuery } from "../net/http.js";

useStyles("css/tables.css", "css/forms.css");

const PAGE = 10;
const POLL_MS = 3000;
const EXPORT_ROWS = 1000;
const PERIODS = ["all", "week", "day"];

/** @typedef {{game: string, mode: string, period: string, bots: boolean, offset: number, around: string}} Filter */

/** The filter nearest to `asked` that names a real board. @param {Record<string, unknown>} asked @returns {Filter} */
function filterFrom(asked) {
  const { game, modes } = gameInfo(String(asked.game)) ?? games[0];
  return {
    game,
    mode: (modeInfo(game, String(asked.mode)) ?? modes[0]).mode,
    period: PERIODS.find((period) => period === asked.period) ?? PERIODS[0],
    bots: String(asked.bots) === "true",
    offset: Math.max(0, Math.floor(Number(asked.offset)) || 0),
    around: String(asked.around ?? ""),
  };
}

/** @type {Page} */
export async function open(main, _path, signal) {
  let filter = filterFrom(Object.fromEntries(new URLSearchParams(location.hash.toLowerCase().split("?")[1])));
  const [filters, board, footer] = [h("div", "row"), h("div"), h("div", "heading")];

  /** @param {Partial<Filter>} change */
  function go(change) {
    filter = filterFrom({ ...filter, offset: 0, around: "", ...change });
    history.replaceState(null, "", withQuery("#/scores", filter));
    return load();
  }

  async function load() {
    const asked = filter;
    const { game, mode, period, bots } = asked;
    refill(filters, [game, mode, period, bots], () => filterControls(asked, go));
    try {
      const answer = await getBoard({ ...asked, limit: PAGE });
      if (asked !== filter || signal.aborted) return;
      if (!answer.scores.length && (asked.around || asked.offset)) {
        if (asked.around) toast(t("scores.absent"));
        return void go({});
      }
      refill(board, answer, () => (answer.total ? scoreTable(answer) : emptyBoard(asked)));
      refill(footer, [asked, answer.total, answer.scores[0]?.rank], () => answer.total > 0 && pager(asked, answer, go));
    } catch (error) {
      refill(board, "failed", () => h("p", "empty", errorText(error)));
    }
  }

  await load();
  if (signal.aborted) return;
  setTitle(t("scores"));
  fill(main, h("div", "page narrow", h("h1", "", t("scores")), filters, h("div", "card", board, footer)));
  every(POLL_MS, signal, load);
}

/** @type {(filter: Filter, go: (change: Partial<Filter>) => void) => Child} */
function filterControls({ game, mode, period, bots }, go) {
  const modes = gameInfo(game)?.modes ?? [];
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

/** @param {Server.BoardPage} board */
function scoreTable({ game, scores }) {
  const crowd = scores.map((row) => row.player);
  return table(scores, (row) => row.player.id === me()?.id, [
    { title: t("rank"), kind: "rank", cell: ({ rank }) => h("span", `medal-${rank}`, number(rank)) },
    {
      title: t("player"),
      kind: "who",
      cell: ({ player }) => h("a", { href: `#/player/${player.id}` }, nameTag(player, crowd)),
    },
    { title: t("score"), kind: "strong", cell: (row) => number(row.score) },
    ...detailColumns(game),
    { title: t("when"), kind: "minor", cell: (row) => when(row.at) },
    replayColumn(),
  ]);
}

/** @param {Filter} filter */
function emptyBoard(filter) {
  const play = link(`#/play/${filter.game}/${filter.mode}`, t("play"), "primary");
  return h("div", "empty", h("h2", "", t("scores.none")), h("p", "", modeAbout(filter)), !filter.bots && play);
}

/** @type {(filter: Filter, board: Server.BoardPage, go: (change: Partial<Filter>) => void) => Child} */
function pager(filter, { scores, total }, go) {
  const [first, last] = [scores[0].rank, scores[0].rank + scores.length - 1];
  /** @type {(name: string, change: Partial<Filter>, disabled: boolean) => HTMLElement} */
  const step = (name, change, disabled) =>
    Object.assign(
      button(t(`scores.${name}`), () => go(change)),
      { id: name, disabled },
    );
  const csv = link(
    withQuery("scores", { ...filter, around: "", offset: 0, limit: EXPORT_ROWS, format: "csv" }),
    t("export"),
  );
  csv.download = `gridcade-${filter.game}-${filter.mode}.csv`;
  return [
    h("p", { class: "muted", role: "status" }, t("scores.range", { first, last, total })),
    h("div", "row", [
      step("previous", { offset: first - 1 - PAGE }, first === 1),
      step("next", { offset: last }, last >= total),
      me() && step("mine", { around: me()?.id }, false),
      csv,
    ]),
  ];
}
