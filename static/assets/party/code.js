// The box for a session's code, which also takes a pasted link.

import { t } from "../lib/i18n.js";
import { lineForm } from "../lib/line.js";

/** A link may come in the middle of a chat message, and after a prefix that looks like one. */
const LINK = /.*[#/](join|watch|tv)\/([a-z0-9]+)/i;

/** @param {string} typed */
function addressFor(typed) {
  const text = typed.normalize("NFKC");
  const [, verb = "join", linked] = text.match(LINK) ?? [];
  const code = linked ?? text.replace(/[\s\p{P}]/gu, "");
  return `#/${verb.toLowerCase() === "watch" ? "watch" : "join"}/${encodeURIComponent(code.toUpperCase())}`;
}

/** @param {string} [value] a code to correct */
export function codeForm(value) {
  const box = { value, class: "code-box", autocapitalize: "characters", size: 9 };
  return lineForm(t("party.code"), box, t("join"), (typed) => {
    const address = addressFor(typed);
    if (location.hash === address) dispatchEvent(new Event("hashchange"));
    else location.hash = address;
  });
}
