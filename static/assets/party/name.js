// The player's name in a party. A name that is typed counts, whether or not Save was pressed.

import { h, refill } from "../lib/dom.js";
import { nameForm } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { me, recall, remember } from "../lib/storage.js";
import { button, dialog, errorText, nameText, toast } from "../lib/ui.js";
import { benched, underway } from "../session/state.js";
import { lineText } from "./line.js";

/** @param {Context} context @param {() => void} [saved] */
export function nameBox({ ask, session }, saved) {
  let accepted = me()?.name ?? "";
  /** @type {Promise<unknown> | undefined} */
  let saving;

  /** @param {string} name */
  async function rename(name) {
    await ask?.({ type: "rename", name }, "welcome");
    accepted = name;
    remember("named", me()?.id ?? null);
    saved?.();
  }

  const el = nameForm(accepted, (name) => {
    saving = rename(name);
    return saving;
  });
  const input = /** @type {HTMLInputElement} */ (el.querySelector("input"));
  const isUnsaved = () => input.value.trim() !== "" && input.value !== accepted;

  /** Returns false if the name was refused, which the form then explains. */
  async function save() {
    if (!isUnsaved()) return true;
    input.form?.requestSubmit();
    try {
      await saving;
      return true;
    } catch {
      input.focus();
      return false;
    }
  }

  function beforeRemoval() {
    if (isUnsaved()) rename(input.value).catch((error) => toast(errorText(error)));
  }

  /** Follows a name that was saved in another box, unless something is being typed here. */
  function update() {
    // A crowd's screens show no names.
    el.hidden = !!session.beat_ms;
    if (input.value !== accepted || input === document.activeElement) return;
    accepted = me()?.name ?? "";
    input.value = accepted;
  }
  return { el, input, save, update, beforeRemoval };
}

/**
 * Someone who missed the lobby is asked for a name, unless they have given one before.
 * @param {Context} context
 * @returns {Part | undefined}
 */
export function greetLatecomer(context) {
  const player = me();
  if (!player || recall("named") === player.id) return undefined;
  const { session } = context;
  // Someone who comes to a tournament of bots only watches.
  if (benched(session)?.play === false) return undefined;
  const next = h("p");
  const update = () => {
    if (session.beat_ms) el.close();
    const text = lineText(session) || t(underway(session) && session.seat !== null ? "late.playing" : "late.next");
    refill(next, text, () => text);
  };
  const name = nameBox(context, () => el.close());
  name.input.value = "";
  const keep = button(t("late.keep", { name: nameText(player, []) }), () => {
    name.input.value = "";
    el.close();
  });
  name.input.oninput = () => {
    keep.hidden = name.input.value !== "";
  };
  const el = dialog(t("late"), next, name.el, keep);
  el.addEventListener("close", name.beforeRemoval);
  name.input.focus();
  update();
  return { el, update };
}
