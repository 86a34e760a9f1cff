// A party after a round: the round's results, the standings, and the podium.

import { roundTitle } from "../lib/catalog.js";
import { h, refill } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { sound } from "../lib/sound.js";
import { me } from "../lib/storage.js";
import { detailColumns, table } from "../lib/table.js";
import { button, confirmThen, link, nameTag, nameText, say } from "../lib/ui.js";
import { isHost, playerAt, secondsLeft } from "../session/state.js";
import "../session/taps.js";

useStyles("css/party.css", "css/tables.css");

/** Nobody can scroll a projector. */
const PROJECTOR_ROWS = 10;
/** Those who tie share a step, up to this many in all. */
const PODIUM_ROOM = 8;

/** @template Row @param {Context} context @param {Row[]} rows */
const fitting = ({ projector }, rows) => (projector ? rows.slice(0, PROJECTOR_ROWS) : rows);

/** @param {Context} context */
function roundTable(context) {
  const { session } = context;
  const rows = fitting(context, session.results ?? []);
  return table(rows, (row) => row.seat === session.seat, [
    { title: t("place"), kind: "rank", cell: (row) => row.place },
    {
      title: t("player"),
      kind: "who",
      cell: ({ seat }) => {
        const player = playerAt(session, seat);
        return player && nameTag(player, session.players);
      },
    },
    { title: t("score"), kind: "strong", cell: (row) => number(row.score) },
    ...(context.projector ? [] : detailColumns(session.game)),
    { title: t("points"), cell: (row) => `+${row.points ?? 0}` },
  ]);
}

/** @type {(context: Context, skip?: number) => HTMLElement} */
function standingsTable(context, skip = 0) {
  const all = context.session.party?.standings ?? [];
  return table(fitting(context, all).slice(skip), (row) => !context.projector && row.id === me()?.id, [
    { title: t("place"), kind: "rank", cell: (row) => row.place },
    { title: t("player"), kind: "who", cell: (row) => nameTag(row, all) },
    { title: t("wins"), kind: skip ? "minor" : "", cell: (row) => row.wins },
    { title: t("points"), kind: "strong", cell: (row) => number(row.points) },
  ]);
}

/** @param {Session} session */
function exportLink({ code }) {
  const el = link(`sessions/${code}/standings?format=csv`, t("export"));
  el.download = `gridcade-${code}.csv`;
  return el;
}

/** @param {Context} context @returns {Part} */
export function results(context) {
  const { session, send, projector } = context;
  const winners = (session.results ?? []).filter(({ place }) => place === 1);
  const own = session.results?.find(({ seat }) => seat === session.seat);
  const winner = winners.length === 1 && playerAt(session, winners[0].seat);
  const verdict = winner ? t("results.winner", { name: nameText(winner, session.players) }) : t("results.tie");
  const headline = winner && own?.place === 1 ? t("results.won") : verdict;
  if (own?.place === 1) sound("win");
  say(headline);

  const rematch = () => {
    send({ type: "again" });
    send({ type: "start" });
  };
  const hint = h("p", "muted");
  const actions = isHost(context)
    ? [
        button([icon("play"), t("again")], rematch, "primary"),
        button(t("results.change"), () => send({ type: "again" })),
        button([icon("cup"), t("podium")], () => send({ type: "podium" })),
      ]
    : hint;
  const [round, totals] = [h("div"), h("div")];
  const heading = [
    h("p", "eyebrow", roundTitle(session)),
    h("h1", "", headline),
    own && h("p", "muted", t("results.place", { place: own.place, total: session.results?.length ?? 1 })),
    !session.stored && h("p", "advice", t("over.unstored")),
  ];
  /** @type {(title: string, action: Child, body: HTMLElement) => HTMLElement} */
  const card = (title, action, body) =>
    h("div", "card", h("div", "heading", h("h2", "", title), !projector && action), body);
  const el = h(
    "div",
    "sheet results timed",
    h("div", "sheet-top", h("div", "", heading), h("div", "row", actions)),
    h("div", "columns", [
      card(t("results.round"), session.replay && link(`#/replay/${session.replay}`, t("replay")), round),
      card(t("standings"), exportLink(session), totals),
    ]),
  );
  function update() {
    const n = secondsLeft(session, "next_ms");
    refill(hint, n, () => (n === undefined ? t("await.next") : t("next.in", { n })));
    refill(round, session.players, () => roundTable(context));
    refill(totals, session.party?.standings, () => standingsTable(context));
  }
  return { el, update };
}

/** @param {Context} context @returns {Part} */
export function podium(context) {
  const { session, send, projector } = context;
  const body = h("div", "stack");
  const reset = () => confirmThen(t("podium.reset.ask"), t("podium.reset"), () => send({ type: "again", reset: true }));
  const actions = [
    isHost(context) && [
      button(t("podium.more"), () => send({ type: "again" }), "primary"),
      button(t("podium.reset"), reset),
    ],
    !projector && exportLink(session),
  ];
  const heading = [h("p", "eyebrow", t("rounds", { n: session.party?.rounds ?? 0 })), h("h1", "", t("podium"))];
  if (!projector) sound("win");
  function update() {
    const all = session.party?.standings ?? [];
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
      all.length > placed.length && h("div", "card", standingsTable(context, placed.length)),
    ]);
  }
  return {
    el: h("div", "sheet podium", h("div", "sheet-top", h("div", "", heading), h("div", "row", actions)), body),
    update,
  };
}
