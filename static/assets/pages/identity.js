// Changes who this device plays as, after asking: to the player of a secret link, or to a new one.

import { fill, h } from "../lib/dom.js";
import { copyButton } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { me, recall } from "../lib/storage.js";
import { button, errorText, link, message, nameText, toast } from "../lib/ui.js";
import { codeOf, get } from "../net/http.js";
import { becomePlayer, newIdentity, secretLink } from "../net/identity.js";
import { word } from "./words.js";

/** @type {Page} */
export async function open(main, [, typed], signal) {
  if (typed?.toLowerCase() === "new") return fill(main, offerOfNewPlayer());
  // The secret leaves the address bar at once. The history entry keeps it through a reload, until it is answered.
  const token = typed || history.state?.token;
  history.replaceState({ token }, "", "#/identity");
  const offered = token && (await playerBehind(token));
  const current = me();
  const currentToken = recall("token");
  const hasMuchToLose = !!currentToken && !!(await playerBehind(currentToken));
  if (signal.aborted) return;
  if (!offered) {
    return fill(main, message(t("error.bad_token"), word("identity.empty"), link("#/", t("home"), "primary")));
  }
  const question = word("identity.ask", { name: nameText(offered, []) });
  const adopt = () => becomePlayer({ token, player: offered }, `#/player/${offered.id}`);
  const loser = hasMuchToLose && current?.id !== offered.id ? current : undefined;
  const warning = loser ? word("identity.replaces", { name: nameText(loser, [offered]) }) : "";
  fill(main, offer(question, warning, button(word("identity.use"), adopt, "primary"), "#/"));
}

/**
 * The player, if the server holds a name, a score or an unfinished game of theirs. Any well-formed token is some
 * player's, so this is the only way to tell a mistyped one.
 * @param {string} token
 */
async function playerBehind(token) {
  try {
    // A header cannot hold most characters that are not ASCII.
    if (/[^!-~]/.test(token)) return undefined;
    const { player, total } = /** @type {Server.Me} */ (await get("me", { limit: 1 }, token));
    if (total === 0) await get(`players/${player.id}`, {}, token);
    return player;
  } catch (error) {
    const code = codeOf(error);
    if (code === "bad_token" || code === "not_found") return undefined;
    throw error;
  }
}

function offerOfNewPlayer() {
  const party = new URLSearchParams(location.hash.split("?")[1]).get("join");
  const next = party ? `#/join/${encodeURIComponent(party)}` : "#/player";
  const current = me();
  async function start() {
    agree.disabled = true;
    try {
      await becomePlayer(await newIdentity(), next);
    } catch (error) {
      toast(errorText(error));
      agree.disabled = false;
    }
  }
  const agree = button(word("identity.new"), start, "primary");
  const warning = current ? word("identity.replaces", { name: nameText(current, []) }) : "";
  return offer(word("identity.new.ask"), warning, agree, next);
}

/**
 * A `warning` comes with the link that keeps the identity that it is about.
 * @type {(question: string, warning: string, agree: HTMLElement, back: string) => HTMLElement}
 */
function offer(question, warning, agree, back) {
  const cancel = button(t("cancel"), () => location.replace(back));
  const el = message(question, warning, agree, cancel);
  if (warning) el.lastElementChild?.before(h("div", "row", copyButton(word("identity.copy"), secretLink)));
  return el;
}
