// Hides the board while a ranked round is paused, or pausing would be slow motion, and says what pausing costs.

import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { icon } from "../lib/pixels.js";

/** A replay has no party, and may be paused freely. @param {Session} session */
export const isVeiled = ({ status, ranked, party }) => status === "paused" && ranked && party !== undefined;

/** A board that was hidden comes back with a countdown. @type {(session: Session) => Outgoing} */
export const resumption = (session) => ({ type: "resume", countdown: isVeiled(session) });

/** @param {Session} session */
export function isOutOfPauses({ next_pause_ms = 0, pauses_left, ranked, status, seat, stamp }) {
  const inPlay = seat !== null && (status === "running" || status === "countdown");
  return inPlay && ranked && pauses_left === 0 && performance.now() - stamp < next_pause_ms;
}

/** What stands in the place of a paused board, or over it once the round is unranked. @param {Session} session */
export function veilWords(session) {
  const { pauses_left, status, unranked } = session;
  if (status === "paused" && unranked === "pauses") return h("p", "cost", t("unranked.pauses"));
  if (!isVeiled(session)) return null;
  const words = [icon("pause"), h("p", "", t("paused.hidden"))];
  if (session.seat !== null && pauses_left !== undefined) {
    words.push(pauses_left ? h("p", "", t("paused.left", { n: pauses_left })) : h("p", "cost", t("paused.last")));
  }
  return words;
}
