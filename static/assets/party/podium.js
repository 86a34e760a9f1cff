// The podium: everyone in the first three places, and the rest in a table.

import { h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { icon } from "../lib/pixels.js";
import { sound } from "../lib/sound.js";
import { button, confirmThen, nameTag } from "../lib/ui.js";
import { isHost } from "../session/state.js";
import { standingsShareButton } from "../sharing/share.js";
import { isFounder } from "./roles.js";
import { leaveButton, peopleButton, sheet } from "./sheet.js";
import { exportLink, standingsTable } from "./standings.js";

const PLACES = [1, 2, 3];
/** With more names than this on one step, the steps become rows, which have room for any number. */
const STEP_ROOM = 3;

/** @param {number} place @param {Server.Standing[]} standings */
function step(place, standings) {
  const rows = standings.filter((row) => row.place === place);
  if (rows.length === 0) return null;
  const names = rows.map((row) => nameTag(row, standings));
  const block = h("div", "block", h("span", "unseen", place), icon(place), t("points.n", { n: rows[0].points }));
  return h("li", `place-${place}`, place === 1 && icon("crown"), h("div", "names", names), block);
}

/** @param {Context} context */
function hostExtras(context) {
  const { session, send } = context;
  const hide = () => send({ type: "podium", show: false });
  const reset = () => confirmThen(t("podium.reset.ask"), t("podium.reset"), () => send({ type: "again", reset: true }));
  return [
    session.status === "over" && button(t("results.back"), hide),
    isFounder(context) && button(t("podium.reset"), reset),
  ];
}

/** @param {Context} context @returns {Part} */
export function podium(context) {
  const { session, projector } = context;
  const body = h("div", "stack");
  const rounds = h("p", "eyebrow", t("rounds", { n: session.party?.rounds ?? 0 }));
  const host = isHost(context);
  const extras = [
    host && hostExtras(context),
    !projector && standingsShareButton(session),
    exportLink(context),
    peopleButton(context),
    leaveButton(context),
  ];
  const page = sheet(context, "podium", {
    heading: h("div", "", rounds, h("h1", "", t("podium"))),
    actions: host && button(t("podium.more"), () => context.send({ type: "again" }), "primary"),
    body: [body, !projector && h("div", "row extras", extras)],
  });
  if (!projector) sound("win");

  function update() {
    const standings = session.party?.standings ?? [];
    const rest = standings.filter(({ place }) => !PLACES.includes(place));
    const crowded = PLACES.some((place) => standings.filter((row) => row.place === place).length > STEP_ROOM);
    const steps = () => PLACES.map((place) => step(place, standings));
    page.update();
    refill(body, standings, () => [
      h("ol", crowded ? "steps crowded" : "steps", steps()),
      rest.length > 0 && h("div", "card", standingsTable(context, rest)),
    ]);
  }
  return { el: page.el, update };
}
