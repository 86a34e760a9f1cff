// The dialogs that open over a round: its invite and people, and a solo round's options.

import { fill, h, refill } from "../lib/dom.js";
import { nameForm } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { me } from "../lib/storage.js";
import { confirmed, dialog } from "../lib/ui.js";
import { underway } from "../session/room.js";
import "../session/taps.js";
import { invite } from "./invite.js";
import { applyOptions, optionsForm } from "./options.js";
import { roster, switches } from "./roster.js";
import { modePicker } from "./setup.js";

useStyles("css/party.css", "css/forms.css");

/** @param {Table} table @returns {Part} */
export function inviteDialog(table) {
  const solo = table.room.party?.solo;
  const parts = solo ? [switches(table)] : [switches(table), roster(table)];
  const rename = nameForm(me()?.name, (name) => table.ask?.({ type: "rename", name }, "welcome"));
  const el = dialog(
    t(solo ? "share" : "invite"),
    invite(table),
    rename,
    parts.map((part) => part.el),
  );
  const update = () => {
    for (const part of parts) part.update();
  };
  update();
  return { el, update };
}

/** Nothing happens until Apply, and that asks before it ends a game. @param {Table} table @returns {Part} */
export function optionsDialog(table) {
  const { room } = table;
  let chosen = { game: room.game, mode: room.mode };
  const formPlace = h("div");
  /** Each game's form is kept, with what was typed into it. @type {Map<string, HTMLElement>} */
  const forms = new Map();

  /** @param {{game: string, mode: string}} round */
  function choose(round) {
    chosen = round;
    if (!forms.has(round.game)) forms.set(round.game, optionsForm(room, round.game, apply));
    fill(formPlace, forms.get(round.game));
  }

  /** @type {(options: Options, changed: boolean) => Promise<boolean>} */
  async function apply(options, changed) {
    if (changed || chosen.game !== room.game || chosen.mode !== room.mode) {
      if (underway(room) && !(await confirmed(t("restart.ask"), t("restart")))) return false;
      await applyOptions(table, chosen, options);
    }
    el.close();
    return true;
  }

  choose(chosen);
  const warning = h("p", "advice");
  const el = dialog(t("options"), warning, modePicker(room, choose), formPlace);
  const update = () => refill(warning, underway(room), () => underway(room) && t("options.ends"));
  update();
  return { el, update };
}
