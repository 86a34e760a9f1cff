// The page for someone who was refused a session or is out of it, with the best next step.

import { t, tOr } from "../lib/i18n.js";
import { button, errorText, link, message } from "../lib/ui.js";
import { codeForm } from "../party/code.js";

/**
 * @param {string} reason an error's code, or the reason of `left`
 * @param {string} cause the server's words
 * @param {string} session
 */
export function ended(reason, cause, session) {
  if (reason === "no_such_session") return wrongCode(session);
  const next = nextStep(reason, session);
  const title = errorText({ code: reason, message: cause });
  return message(title, tOr(`ended.${reason}`, ""), next, link("#/", t("home"), next ? "" : "primary"));
}

/** @param {string} code */
function wrongCode(code) {
  const el = message(t("error.no_such_session"), t("ended.no_such_session"), link("#/", t("home")));
  el.lastElementChild?.before(codeForm(code));
  return el;
}

/** @type {(reason: string, session: string) => HTMLElement | undefined} */
function nextStep(reason, session) {
  const openAgain = () => dispatchEvent(new Event("hashchange"));
  if (reason === "session_locked") return link(`#/watch/${session}`, t("watch"), "primary");
  if (reason === "replaced") return button(t("ended.here"), openAgain, "primary");
  return undefined;
}
