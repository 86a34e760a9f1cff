// Draws the live sessions, each with End.

import { roundTitle } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { button, confirmed, errorText, nameText, toast } from "../lib/ui.js";
import { change } from "./api.js";
import { word } from "./words.js";

/** @type {(answer: Server.LiveSessions, reload: () => unknown) => Child} */
export function sessionList({ sessions, silent_nodes }, reload) {
  const items = sessions.map((live) => sessionItem(live, reload));
  return [
    silent_nodes.length > 0 && h("p", "refusal", word("live.missing", { nodes: silent_nodes.join(", ") })),
    items.length > 0 ? h("ul", "entries", items) : h("p", "empty", word("nothing")),
  ];
}

/** @type {(live: Server.LiveSession, reload: () => unknown) => HTMLElement} */
function sessionItem(live, reload) {
  const code = live.session;
  const names = live.players.map((player) => nameText(player, live.players));
  if (live.members > names.length) names.push("…");
  const facts = [t(`status.${live.status}`), t("players", { n: live.members })];
  if (live.spectators > 0) facts.push(t("watching", { n: live.spectators }));
  const about = h("span", "entry", [
    h("span", "", h("b", "", code), ` · ${roundTitle(live)}`),
    h("span", "", names.join(", ")),
    h("small", "muted", facts.join(" · ")),
    live.private && h("span", "marks", h("small", "mark", word("is.private"))),
  ]);
  const end = button(word("end"), async () => {
    if (!(await confirmed(word("end.ask", { code }), word("end")))) return;
    await change("DELETE", `sessions/${code}`).catch((error) => toast(errorText(error)));
    reload();
  });
  end.setAttribute("aria-label", word("end.of", { code }));
  return h("li", "", about, end);
}
