// A party's points over all its rounds.

import { h, refill } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { loaded, useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { me } from "../lib/storage.js";
import { table } from "../lib/table.js";
import { button, link, nameTag } from "../lib/ui.js";
import { word } from "../series/words.js";
import { isHost } from "../session/state.js";
import { card, PROJECTOR_ROWS } from "./sheet.js";

useStyles("css/tables.css");

/** @param {Context} context @param {Server.Standing[]} rows */
export function standingsTable({ session, projector }, rows) {
  const shown = projector ? rows.slice(0, PROJECTOR_ROWS) : rows;
  const unshown = rows.length - shown.length;
  return [
    table(shown, (row) => !projector && row.id === me()?.id, [
      { title: t("place"), kind: "rank", cell: (row) => row.place },
      { title: t("player"), kind: "who", cell: (row) => nameTag(row, session.party?.standings) },
      { title: t("wins"), cell: (row) => row.wins },
      { title: t("points"), kind: "strong", cell: (row) => number(row.points) },
    ]),
    unshown > 0 && h("p", "muted", t("more.n", { n: unshown })),
  ];
}

/** @param {Context} context */
export function exportLink({ session, projector }) {
  if (projector) return null;
  const el = link(`sessions/${session.code}/standings?format=csv`, t("export"));
  el.download = `gridcade-${session.code}.csv`;
  return el;
}

/** @param {Context} context */
export const podiumButton = (context) =>
  isHost(context) && button([icon("cup"), t("podium")], () => context.send({ type: "podium" }));

/** Buttons that open the ratings, and the list of rounds. @param {Context} context */
function detailButtons(context) {
  /** @param {"ratingsDialog" | "roundsDialog"} name */
  async function open(name) {
    const dialogs = await loaded(import("../series/dialogs.js"));
    // The button may have been pressed twice while the file loaded.
    if (!document.querySelector("dialog[open]")) dialogs[name](context);
  }
  return [button(word("ratings"), () => open("ratingsDialog")), button(word("list"), () => open("roundsDialog"))];
}

/**
 * It shows once a round has given points.
 * @param {Context} context
 * @param {Child} [action] goes beside the link to the CSV
 */
export function standingsCard(context, action) {
  const body = h("div");
  const el = card(
    t("standings"),
    [action, exportLink(context)],
    [body, !context.projector && h("div", "row", detailButtons(context))],
  );
  el.classList.add("totals");
  function update() {
    const rows = context.session.party?.standings ?? [];
    el.hidden = rows.length === 0;
    refill(body, rows, () => standingsTable(context, rows));
  }
  return { el, update };
}
