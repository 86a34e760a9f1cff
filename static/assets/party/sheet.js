// What the lobby, the results and the podium share: the page that covers the board between rounds.

import { h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { button, link } from "../lib/ui.js";
import { isWatching } from "../session/state.js";
import "../session/taps.js";
import { standInText } from "./roles.js";

useStyles("css/party.css");

/** Nobody can scroll a projector. */
export const PROJECTOR_ROWS = 10;

/**
 * @param {Context} context
 * @param {string} kind its classes
 * @param {{heading: Child, actions: Child, body: Child}} contents
 * @returns {{el: HTMLElement, update(): void}}
 */
export function sheet(context, kind, { heading, actions, body }) {
  const standIn = h("p", { class: "advice", role: "status" });
  const top = h("div", "sheet-top", heading, h("div", "row", actions));
  const update = () => refill(standIn, standInText(context), () => standInText(context) || null);
  return { el: h("div", `sheet ${kind}`, top, standIn, body), update };
}

/** @type {(title: string, actions: Child, body: Child) => HTMLElement} */
export const card = (title, actions, body) =>
  h("div", "card", h("div", "heading", h("h2", "", title), h("div", "row", actions)), body);

/** @param {Context} context */
export const peopleButton = (context) =>
  !context.projector && button([icon("invite"), t("invite")], () => context.showPeople?.());

/** @param {Context} context */
export const leaveButton = (context) =>
  !isWatching(context) && button([icon("leave"), t("leave")], () => context.leave?.());

/** @param {Session} session */
export function projectorLink({ code }) {
  const el = link(`#/tv/${code}`, [icon("screen"), t("projector")]);
  el.target = "_blank";
  return el;
}
