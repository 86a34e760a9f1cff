// A party after a round: the round's results, the standings, and the podium.

import { roundTitle } from "../lib/catalog.js";
import { h, refill } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { sound } from "../lib/sound.js";
import { me } from "../lib/storage.js";
import { table as dataTable, detailColumns } from "../lib/table.js";
import { button, confirmThen, link, nameTag, nameText, say } from "../lib/ui.js";
import { isHost, playerAt, secondsLeft } from "../session/room.js";
import "../session/taps.js";

useStyles("css/party.css", "css/tables.css");

/** Nobody can scroll a projector. */
const PROJECTOR_ROWS = 10;
/** Those who tie share a step, up to this many in all. */
const PODIUM_ROOM = 8;

/** @template Row @param {Table} table @param {Row[]} rows */
const fitting = ({ projector }, rows) => (projector ? rows.slice(0, PROJECTOR_ROWS) : rows);

/** @param {Table} table */
function roundTable(table) {
  const { room } = table;
  const rows = fitting(table, room.results ?? []);
  return dataTable(rows, (row) => row.seat === room.seat, [
    { title: t("place"), kind: "rank", cell: (row) => row.place },
    {
      title: t("player"),
      kind: "who",
      cell: ({ seat }) => {
        const player = playerAt(room, seat);
        return player && nameTag(player, room.players);
      },
    },
    { title: t("score"), kind: "strong", cell: (row) => number(row.score) },
    ...(table.projector ? [] : detailColumns(room.game)),
    { title: t("points"), cell: (row) => `+${row.points ?? 0}` },
  ]);
}

/** @type {(table: Table, skip?: number) => HTMLElement} */
function standingsTable(table, skip = 0) {
  const all = table.room.party?.standings ?? [];
  return dataTable(fitting(table, all).slice(skip), (row) => !table.projector && row.id === me()?.id, [
    { title: t("place"), kind: "rank", cell: (row) => row.place },
    { title: t("player"), kind: "who", cell: (row) => nameTag(row, all) },
    { title: t("wins"), kind: skip ? "minor" : "", cell: (row) => row.wins },
    { title: t("points"), kind: "strong", cell: (row) => number(row.points) },
  ]);
}

/** @param {Room} room */
function exportLink({ session }) {
  const el = link(`sessions/${session}/standings?format=csv`, t("export"));
  el.download = `gridcade-${session}.csv`;
  return el;
}

/** @param {Table} table @returns {Part} */
export function results(table) {
  const { room, send, projector } = table;
  const winners = (room.results ?? []).filter(({ place }) => place === 1);
  const own = room.results?.find(({ seat }) => seat === room.seat);
  const winner = winners.length === 1 && playerAt(room, winners[0].seat);
  const verdict = winner ? t("results.winner", { name: nameText(winner, room.players) }) : t("results.tie");
  const headline = winner && own?.place === 1 ? t("results.won") : verdict;
  if (own?.place === 1) sound("win");
  say(headline);

  const rematch = () => {
    send({ type: "again" });
    send({ type: "start" });
  };
  const hint = h("p", "muted");
  const actions = isHost(table)
    ? [
        button([icon("play"), t("again")], rematch, "primary"),
        button(t("results.change"), () => send({ type: "again" })),
        button([icon("cup"), t("podium")], () => send({ type: "podium" })),
      ]
    : hint;
  const [round, totals] = [h("div"), h("div")];
  const heading = [
    h("p", "eyebrow", roundTitle(room)),
    h("h1", "", headline),
    own && h("p", "muted", t("results.place", { place: own.place, total: room.results?.length ?? 1 })),
    !room.stored && h("p", "advice", t("over.unstored")),
  ];
  /** @type {(title: string, action: Child, body: HTMLElement) => HTMLElement} */
  const card = (title, action, body) =>
    h("div", "card", h("div", "heading", h("h2", "", title), !projector && action), body);
  const el = h(
    "div",
    "sheet results timed",
    h("div", "sheet-top", h("div", "", heading), h("div", "row", actions)),
    h("div", "columns", [
      card(t("results.round"), room.replay && link(`#/replay/${room.replay}`, t("replay")), round),
      card(t("standings"), exportLink(room), totals),
    ]),
  );
  function update() {
    const n = secondsLeft(room, "next_ms");
    refill(hint, n, () => (n === undefined ? t("await.next") : t("next.in", { n })));
    refill(round, room.players, () => roundTable(table));
    refill(totals, room.party?.standings, () => standingsTable(table));
  }
  return { el, update };
}

/** @param {Table} table @returns {Part} */
export function podium(table) {
  const { room, send, projector } = table;
  const body = h("div", "stack");
  const reset = () => confirmThen(t("podium.reset.ask"), t("podium.reset"), () => send({ type: "again", reset: true }));
  const actions = [
    isHost(table) && [
      button(t("podium.more"), () => send({ type: "again" }), "primary"),
      button(t("podium.reset"), reset),
    ],
    !projector && exportLink(room),
  ];
  const heading = [h("p", "eyebrow", t("rounds", { n: room.party?.rounds ?? 0 })), h("h1", "", t("podium"))];
  if (!projector) sound("win");
  function update() {
    const all = room.party?.standings ?? [];
    const placed = all.filter(({ place }) => place <= 3).slice(0, PODIUM_ROOM);
    /** @param {number} place */
    function step(place) {
      const rows = placed.filter((row) => row.place === place);
      if (!rows.length) return null;
      const block = h("div", "block", h("span", "unseen", place), icon(place), t("points.n", { n: rows[0].points }));
      const names = rows.map((row) => nameTag(row, all));
      return h("li", `place-${place}`, place === 1 && icon("crown"), names, block);
    }
    refill(body, all, () => [
      h("ol", "steps", [1, 2, 3].map(step)),
      all.length > placed.length && h("div", "card", standingsTable(table, placed.length)),
    ]);
  }
  return {
    el: h("div", "sheet podium", h("div", "sheet-top", h("div", "", heading), h("div", "row", actions)), body),
    update,
  };
}
