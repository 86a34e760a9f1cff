// Asks before leaving a party. Its founder chooses between leaving and closing it.

import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { button, dialog } from "../lib/ui.js";
import "../session/taps.js";

/**
 * Gives the type of the message to send, or nothing if the player stays.
 * @param {import("./memory.js").Note} party
 * @returns {Promise<"leave" | "close" | undefined>}
 */
export function askHowToLeave({ founder, alone, locked, matched }) {
  /** @type {"leave" | "close" | undefined} */
  let chosen;
  /** @type {(type: "leave" | "close", label: string, kind?: string) => HTMLElement} */
  const way = (type, label, kind) => {
    const choose = () => {
      chosen = type;
      el.close();
    };
    return button(label, choose, kind);
  };
  // The server closes a party when its founder is the last to leave.
  const canLeaveOpen = !(founder && alone);
  const facts = [
    founder && canLeaveOpen && h("p", "", t("leave.founder")),
    founder && h("p", "", t("party.close.about")),
    !founder && locked && h("p", "", t("leave.locked")),
  ];
  const cancel = button(t("cancel"), () => el.close());
  const ways = [canLeaveOpen && way("leave", t("leave"), "primary"), founder && way("close", t("party.close"))];
  const el = dialog(t(matched ? "leave.match" : "leave.party"), facts, h("div", "row", cancel, ways));
  cancel.focus();
  return new Promise((resolve) => el.addEventListener("close", () => resolve(chosen)));
}
