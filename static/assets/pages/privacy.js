// What the server stores about a player, and how to reach whoever runs it.

import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { recall } from "../lib/storage.js";
import { link, message, setTitle } from "../lib/ui.js";
import { get } from "../net/http.js";
import { dataCard } from "../privacy/card.js";
import { word } from "../privacy/words.js";

useStyles("css/privacy.css");

/** @type {Page} */
export async function open(main, [, outcome], signal) {
  if (outcome === "erased") {
    // The address must not say so again later, or to someone else.
    history.replaceState(null, "", "#/privacy");
    return fill(main, message(word("erased"), word("fresh"), link("#/", t("home"), "primary")));
  }
  const { contact, keep_days } = /** @type {Server.Privacy} */ (await get("privacy"));
  if (signal.aborted) return;
  const howLong = keep_days ? word("keep", { days: keep_days }) : word("for_ever");
  setTitle(t("privacy"));
  fill(
    main,
    h("div", "page narrow", [
      h("h1", "", t("privacy")),
      section(word("stored"), word("name"), word("games"), word("unfinished"), howLong, word("not_stored")),
      section(word("seen"), word("public"), word("operator")),
      section(word("device"), word("secret")),
      section(word("erasure"), word("gone"), word("left")),
      recall("token") && dataCard(),
      contact && section(word("contact"), contactLink(contact)),
    ]),
  );
}

/** @type {(title: string, ...lines: Child[]) => HTMLElement} */
function section(title, ...lines) {
  const paragraphs = lines.map((line) => h("p", "", line));
  return h("section", "card", h("h2", "", title), paragraphs);
}

/** An email or web address is a link, and anything else is text. @param {string} contact */
function contactLink(contact) {
  if (/^https?:\/\/\S+$/i.test(contact)) return h("a", { href: contact, class: "contact" }, contact);
  if (/^[^\s@:]+@[^\s@:]+$/.test(contact)) return h("a", { href: `mailto:${contact}`, class: "contact" }, contact);
  return h("bdi", "contact", contact);
}
