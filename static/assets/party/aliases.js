// The host's say over names: generated ones for everyone, or for one player. Whoever gets one is told which.

import { h, refill } from "../lib/dom.js";
import { toggle } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { me } from "../lib/storage.js";
import { button, nameTag, nameText } from "../lib/ui.js";
import { isHost } from "../session/state.js";
import { serverDecides } from "./controls.js";
import { isFounder } from "./roles.js";

useStyles("css/aliases.css");

/** @type {(context: Context, person: Person, crowd: Person[]) => Child} */
function resetRow(context, person, crowd) {
  const isReset = !!context.session.party?.reset_names?.includes(person.id);
  const action = isReset ? "names.undo" : "names.reset";
  const press = button(t(action), () => context.send({ type: "reset_name", player: person.id, undo: isReset }));
  press.id = `reset-${person.id}`;
  press.setAttribute("aria-label", `${t(action)}: ${nameText(person, crowd)}`);
  // A stand-in may hide a name, and may not show one again.
  press.disabled = isReset && !isFounder(context);
  return h("li", "", nameTag(person, crowd), press);
}

/** @param {Context} context @returns {{el: HTMLElement, update(crowd: Person[]): void}} */
export function aliases(context) {
  const notice = h("p", { class: "muted", role: "status" });
  const everyone = serverDecides(h("div"));
  const summary = h("summary");
  const list = h("ul");
  const resets = h("details", "", summary, list);

  /** @param {Person[]} crowd everyone whom the party's screens may name */
  function update(crowd) {
    const { party } = context.session;
    const generated = !!party?.generated_names;
    const resetIds = party?.reset_names ?? [];
    const host = isHost(context) && !party?.solo;
    const founder = isFounder(context);

    const own = context.projector ? undefined : crowd.find(({ id }) => id === me()?.id);
    const alias = own && (generated || resetIds.includes(own.id)) && nameText(own, crowd);
    refill(notice, alias, () => alias && t("names.yours", { name: alias }));

    const maySwitch = host && (founder || !generated);
    const change = (/** @type {boolean} */ on) => context.send({ type: "names", generated: on });
    refill(everyone, [maySwitch, generated], () => maySwitch && toggle("generated", t("names.all"), generated, change));

    const guests = crowd.filter(({ id, opponent }) => !opponent && id !== party?.founder && id !== party?.host);
    resets.hidden = !host || generated || guests.length === 0;
    refill(summary, "", () => t("names.one"));
    const shown = resets.hidden ? [] : guests;
    refill(list, [shown, resetIds, founder], () => shown.map((guest) => resetRow(context, guest, crowd)));
  }
  return { el: h("div", "aliases", notice, everyone, resets), update };
}
