// The dialogs that open over a round: its invite and people, and a solo round's options.

import { h, refill } from "../lib/dom.js";
import { nameForm } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { me } from "../lib/storage.js";
import { dialog } from "../lib/ui.js";
import { underway } from "../session/room.js";
import { invite } from "./invite.js";
import { roster, switches } from "./roster.js";
import { modePicker, optionsForm } from "./setup.js";

useStyles("css/party.css", "css/forms.css");

/** @param {Table} table @returns {Part} */
export function inviteDialog(table) {
  const solo = table.room.party?.solo;
  const parts = solo ? [switches(table)] : [switches(table), roster(table)];
  const rename = nameForm(me()?.name, (name) => table.send({ type: "rename", name }));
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

/** @param {Table} table @returns {Part} */
export function optionsDialog({ room, send }) {
  const choices = h("div", "stack");
  const warning = h("p", "advice");
  const el = dialog(t("options"), warning, choices);
  /** @param {Options} options */
  const apply = (options) => {
    send({ type: "again", options });
    el.close();
  };
  const update = () => {
    refill(warning, underway(room), () => underway(room) && t("options.ends"));
    refill(choices, [room.game, room.mode], () => [
      modePicker(room, (round) => send({ type: "again", ...round })),
      optionsForm(room, apply),
    ]);
  };
  update();
  return { el, update };
}
