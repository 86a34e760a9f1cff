// The line for a seat: what its people are told, and what the host is offered.

import { gameInfo, isCrowd } from "../lib/catalog.js";
import { h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { button } from "../lib/ui.js";
import { isFounder } from "./roles.js";

/** Their place and what happens next, or "" for someone who is not in line. @param {Session} session */
export const lineText = ({ placeInLine }) => (placeInLine ? t("line.place", { n: placeInLine }) : "");

/** Stands beside the board during a round. @param {Context} context @returns {Part} */
export function linePrompt({ session }) {
  const el = h("p", "prompt");
  return { el, update: () => refill(el, session.placeInLine, () => lineText(session)) };
}

/** Shows between rounds, once people outnumber seats. @param {Context} context */
export function lineNotice(context) {
  const { session, send } = context;
  const words = h("p");
  const offer = h("div", "row");
  const el = h("div", "advice line-notice stack", words, offer);
  function update() {
    const { game, waiting = 0 } = session;
    const crowd = isFounder(context) && gameInfo(game)?.modes.find(isCrowd);
    const text = lineText(session) || t(crowd ? "line.suggest" : "line.count", { n: waiting });
    el.hidden = !waiting && !session.placeInLine;
    offer.hidden = !crowd;
    refill(words, text, () => text);
    refill(
      offer,
      [game, crowd],
      () => crowd && button(t("line.switch"), () => send({ type: "again", game, mode: crowd.mode })),
    );
  }
  return { el, update };
}
