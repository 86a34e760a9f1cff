// The operator's page: it asks for the admin token, and then opens the desk.

import { isUnlocked, lock, unlock } from "../admin/api.js";
import { desk } from "../admin/desk.js";
import { word } from "../admin/words.js";
import { fill, h } from "../lib/dom.js";
import { lineForm } from "../lib/line.js";
import { useStyles } from "../lib/load.js";
import { errorText, setTitle } from "../lib/ui.js";
import { codeOf } from "../net/http.js";

useStyles("css/forms.css", "css/admin.css");

/** @type {Page} */
export async function open(main, path, signal) {
  setTitle(word("title"));
  const reopen = () => signal.aborted || open(main, path, signal);
  if (!isUnlocked()) return fill(main, tokenForm(reopen));
  const unlocked = new AbortController();
  signal.addEventListener("abort", () => unlocked.abort());
  const onLock = () => {
    lock();
    unlocked.abort();
    reopen();
  };
  fill(main, desk(unlocked.signal, onLock));
}

/** @param {() => unknown} onUnlock */
function tokenForm(onUnlock) {
  const answer = h("p", { class: "refusal", role: "status" });
  const box = { type: "password", autocomplete: "current-password" };
  const form = lineForm(word("token"), box, word("open"), async (typed) => {
    try {
      await unlock(typed);
      onUnlock();
    } catch (error) {
      fill(answer, refusalText(error));
    }
  });
  const card = h("div", "card", form, h("p", "muted", word("token.about")), answer);
  return h("div", "page narrow", h("h1", "", word("title")), card);
}

/** @param {unknown} error */
function refusalText(error) {
  const code = codeOf(error);
  if (code === "bad_token") return word("token.wrong");
  if (code === "not_found") return word("token.unset");
  return errorText(error);
}
