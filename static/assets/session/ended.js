// The page for someone who was refused a session or is out of it, with the best next step.

import { t, tOr } from "../lib/i18n.js";
import { button, errorText, link, message } from "../lib/ui.js";

/**
 * @param {string} reason an error's code, or the reason of `left`
 * @param {string} cause the server's words
 * @param {string} session
 */
export function ended(reason, cause, session) {
  const watchable = ["session_full", "session_locked"].includes(reason);
  const rejoin = () => dispatchEvent(new Event("hashchange"));
  const next = watchable
    ? link(`#/watch/${session}`, t("watch"), "primary")
    : reason === "replaced" && button(t("ended.here"), rejoin, "primary");
  const title = errorText({ code: reason, message: cause });
  return message(title, tOr(`ended.${reason}`, ""), next, link("#/", t("home"), next ? "" : "primary"));
}
