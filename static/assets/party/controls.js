// The switches of a party, which show only what the server has said.

import { h, refill } from "../lib/dom.js";
import { toggle } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { benched, isHost } from "../session/state.js";
import { isFounder } from "./roles.js";

/** Puts switches and radio buttons back after each press. The server's answer draws them anew. @param {HTMLElement} el */
export function serverDecides(el) {
  el.addEventListener("change", () => {
    for (const input of el.querySelectorAll("input")) input.checked = input.defaultChecked;
  });
  return el;
}

/**
 * The switches that this player may use: their own seat, and for the host the door.
 * @param {Context} context
 * @returns {{el: HTMLElement, update(): void}}
 */
export function switches(context) {
  const { session, send } = context;
  const el = serverDecides(h("div", "switches"));

  /** A stand-in may shut the door, and may not open it. @type {(isShut: boolean, control: HTMLElement) => Child} */
  const door = (isShut, control) => (!isShut || isFounder(context)) && control;

  function update() {
    const { solo, matched, locked = false, private: unlisted = false, hide_code: hidden = false } = session.party ?? {};
    const own = benched(session);
    const playing = own ? own.play : session.seat !== null;
    const member = !solo && !matched && (session.seat !== null || !!own);
    const host = isHost(context);
    refill(el, [member, playing, host, locked, unlisted, hidden], () => {
      const listing = toggle("listed", t("door.listed"), !unlisted, (on) => send({ type: "door", private: !on }));
      const lock = toggle("locked", t("door.locked"), locked, (on) => send({ type: "door", locked: on }));
      const hiding = toggle("hidden", t("door.hide_code"), hidden, (on) => send({ type: "door", hide_code: on }));
      return [
        member && toggle("sit", t("sit"), playing, (play) => send({ type: "sit", play })),
        host && door(unlisted, listing),
        host && !solo && [door(locked, lock), door(hidden, hiding)],
      ];
    });
  }
  return { el, update };
}
