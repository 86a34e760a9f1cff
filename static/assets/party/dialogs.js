// The dialogs that open over a round: its invite and people, and a solo round's options.

import { fill, h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { confirmed, dialog } from "../lib/ui.js";
import { endButton, seriesUnderWay } from "../series/progress.js";
import { isHost, underway } from "../session/state.js";
import "../session/taps.js";
import { switches } from "./controls.js";
import { invite } from "./invite.js";
import { nameBox } from "./name.js";
import { applyOptions, optionsForm } from "./options.js";
import { standInText } from "./roles.js";
import { roster } from "./roster.js";
import { modePicker } from "./setup.js";
import { leaveButton, projectorLink } from "./sheet.js";

export { greetLatecomer } from "./name.js";

useStyles("css/party.css", "css/forms.css");

/** @param {Context} context @returns {Part} */
export function inviteDialog(context) {
  const { session } = context;
  const solo = session.party?.solo;
  const name = nameBox(context);
  const door = switches(context);
  const people = roster(context);
  const standIn = h("p", "advice");
  const endSeries = endButton(context);
  const exits = h("div", "row", isHost(context) && [projectorLink(session), endSeries], leaveButton(context));
  const el = dialog(
    t(solo ? "invite.short" : "invite"),
    standIn,
    invite(context),
    name.el,
    door.el,
    !solo && [people.el, exits],
  );
  el.addEventListener("close", name.beforeRemoval);
  const update = () => {
    refill(standIn, standInText(context), () => standInText(context) || null);
    endSeries.hidden = !seriesUnderWay(session);
    name.update();
    door.update();
    people.update();
  };
  update();
  return { el, update };
}

/** Nothing happens until Apply, and that asks before it ends a game. @param {Context} context @returns {Part} */
export function optionsDialog(context) {
  const { session } = context;
  let chosen = { game: session.game, mode: session.mode };
  const formPlace = h("div");
  /** Each game's form is kept, with what was typed into it. @type {Map<string, HTMLElement>} */
  const forms = new Map();

  /** @param {{game: string, mode: string}} round */
  function choose(round) {
    chosen = round;
    if (!forms.has(round.game)) forms.set(round.game, optionsForm(session, round.game, apply).el);
    fill(formPlace, forms.get(round.game));
  }

  /** @type {(options: Options, changed: boolean) => Promise<boolean>} */
  async function apply(options, changed) {
    if (changed || chosen.game !== session.game || chosen.mode !== session.mode) {
      if (underway(session) && !(await confirmed(t("restart.ask"), t("restart")))) return false;
      await applyOptions(context, chosen, options);
    }
    el.close();
    return true;
  }

  choose(chosen);
  const warning = h("p", "advice");
  const el = dialog(t("options"), warning, modePicker(session, choose), formPlace);
  const update = () => refill(warning, underway(session), () => underway(session) && t("options.ends"));
  update();
  return { el, update };
}
