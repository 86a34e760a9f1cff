// What the server stores about a player, and how to reach whoever runs it.

import { fill, h } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { recall } from "../lib/storage.js";
import { link, message, setTitle } from "../lib/ui.js";
import { get } from "../net/http.js";
import { dataCard } from "../privacy/card.js";
import { words } from "../privacy/words.js";

useStyles("css/privacy.css");

/** @type {Page} */
export async function open(main, [, outcome], signal) {
  const text = words();
  if (outcome === "erased") {
    // The address must not say so again later, or to someone else.
    history.replaceState(null, "", "#/privacy");
    return fill(main, message(text.erased, text.fresh, link("#/", t("home"), "primary")));
  }
  const { contact, keep_days } = /** @type {Server.Privacy} */ (await get("privacy"));
  if (signal.aborted) return;
  const howLong = keep_days ? text.keep.replace("{days}", number(keep_days)) : text.forEver;
  setTitle(t("privacy"));
  fill(
    main,
    h("div", "page narrow", [
      h("h1", "", t("privacy")),
      section(text.stored, text.name, text.games, text.unfinished, howLong, text.notStored),
      section(text.seen, text.public, text.operator),
      section(text.device, text.secret),
      section(text.erasure, text.gone, text.left),
      recall("token") && dataCard(),
      contact && section(text.contact, contactLink(contact)),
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
