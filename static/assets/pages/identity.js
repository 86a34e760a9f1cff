// Takes over an identity from another device, after asking.

import { fill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { me, setIdentity } from "../lib/storage.js";
import { button, link, message, nameText } from "../lib/ui.js";
import { get } from "../net/http.js";

/** @type {Page} */
export async function open(main, [, token], signal) {
  // The secret leaves the address bar and the history at once.
  history.replaceState(null, "", "#/player");
  const { player } = /** @type {Server.Me} */ (await get("me", {}, token));
  if (signal.aborted) return;
  const current = me();
  const adopt = () => {
    setIdentity({ token, player });
    location.replace(`#/player/${player.id}`);
  };
  const question = t("identity.ask", { name: nameText(player, []) });
  const loss = current && current.id !== player.id ? t("identity.replaces", { name: nameText(current, [player]) }) : "";
  fill(main, message(question, loss, button(t("identity.use"), adopt, "primary"), link("#/", t("cancel"))));
}
