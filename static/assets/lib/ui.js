// The small pieces that every page uses: buttons, names, messages and dialogs.

import { h, need, setVariables } from "./dom.js";
import { t, tOr } from "./i18n.js";
import { icon } from "./pixels.js";

/** @type {(label: Child, onclick: () => unknown, kind?: string) => HTMLButtonElement} */
export const button = (label, onclick, kind = "") =>
  h("button", { type: "button", class: `button ${kind}`, onclick: () => void onclick() }, label);

/** @type {(picture: string, label: string, onclick: () => unknown) => HTMLButtonElement} */
export const iconButton = (picture, label, onclick) => {
  const el = button(icon(picture), onclick, "square");
  el.title = label;
  el.setAttribute("aria-label", label);
  return el;
};

/**
 * An icon with a word that shows where there is room.
 * @type {(picture: string, label: string, onclick: () => unknown, word?: string) => HTMLButtonElement}
 */
export function toolButton(picture, label, onclick, word = label) {
  const el = iconButton(picture, label, onclick);
  el.classList.replace("square", "tool");
  el.append(h("span", "", word));
  return el;
}

/** @type {(href: string, label: Child, kind?: string) => HTMLAnchorElement} */
export const link = (href, label, kind = "") => h("a", { href, class: `button ${kind}` }, label);

/** @type {(href: string, picture: string, label: string) => HTMLAnchorElement} */
export const iconLink = (href, picture, label) =>
  h("a", { href, class: "button square", "aria-label": label, title: label }, icon(picture));

/** An icon that says something. @type {(picture: string, label: string) => HTMLElement} */
export const badge = (picture, label) =>
  h("span", { class: "badge", role: "img", "aria-label": label, title: label }, icon(picture));

/** @param {string} text */
export function setTitle(text) {
  document.title = `${text} · gridcade`;
}

/** A whole page that says one thing. @type {(title: string, text: string, ...actions: Child[]) => HTMLElement} */
export function message(title, text, ...actions) {
  setTitle(title);
  const art = h("div", "loose-tiles", h("i"), h("i"), h("i"), h("i"));
  return h("div", "message", art, h("h1", "", title), h("p", "muted", text), h("div", "row", actions));
}

/** Words for the server's refusal, or for a failure to reach it. @param {unknown} error */
export function errorText(error) {
  const { code, fault, message } = /** @type {{code?: string, fault?: string, message: string}} */ (error);
  if (typeof code !== "string") return t("error.offline");
  return tOr(`error.${code}.${fault}`, tOr(`error.${code}`, message)).replace("{cause}", () => message);
}

/** Shows a line for a moment. @param {string} text */
export function toast(text) {
  const line = h("p", "", text);
  // An open dialog is drawn over everything else, so it has a place of its own for this.
  const places = document.querySelectorAll("body > .toast, dialog[open] > .toast");
  places[places.length - 1].replaceChildren(line);
  setTimeout(() => line.remove(), 2000 + 50 * text.length);
}

/** Tells a screen reader. @param {string} text */
export const say = (text) => need("#speech").replaceChildren(h("p", "", text));

/**
 * Opens a modal dialog, which is removed when it closes.
 * @type {(title: string, ...body: Child[]) => HTMLDialogElement}
 */
export function dialog(title, ...body) {
  const close = iconButton("close", t("close"), () => el.close());
  const heading = h("div", "heading", h("h2", "", title), close);
  const toasts = h("div", { class: "toast", role: "status" });
  const el = h("dialog", { class: "card", "aria-label": title }, heading, body, toasts);
  el.addEventListener("close", () => el.remove());
  document.body.append(el);
  el.showModal();
  return el;
}

/** Asks before something that cannot be undone. @type {(question: string, yes: string) => Promise<boolean>} */
export function confirmed(question, yes) {
  const cancel = button(t("cancel"), () => el.close());
  const agree = button(yes, () => el.close("yes"), "primary");
  const el = dialog(question, h("div", "row", cancel, agree));
  cancel.focus();
  return new Promise((resolve) => el.addEventListener("close", () => resolve(el.returnValue === "yes")));
}

/** @type {(question: string, yes: string, act: () => void) => Promise<void>} */
export async function confirmThen(question, yes, act) {
  if (await confirmed(question, yes)) act();
}

/** The golden angle keeps any run of seats far apart in hue. */
const SEAT_COLORS = Array.from(
  { length: 64 },
  (_, seat) => `hsl(${Math.round(150 + seat * 137.508) % 360} 78% ${[63, 70, 76][seat % 3]}%)`,
);

let seatColors = SEAT_COLORS;

/** A crowd has colours of its own, since its teams are named after them. */
export function useSeatColors(colors = SEAT_COLORS) {
  seatColors = colors;
}

/** @param {number} seat */
export const seatColor = (seat) => seatColors[seat % seatColors.length];

/** @param {number} seat */
export const swatch = (seat) => setVariables(h("i", "swatch"), { color: seatColor(seat) });

/**
 * A short tag for someone who shares a name with another of `crowd`.
 * @type {(who: Person, crowd: Person[]) => string}
 */
const tagOf = (who, crowd) =>
  crowd.some((other) => other.name === who.name && other.id !== who.id) ? ` #${who.id.slice(-4)}` : "";

/** A name for use in a sentence, isolated so that it cannot reorder it. @type {typeof tagOf} */
export const nameText = (who, crowd) => `\u2068${who.name}\u2069${tagOf(who, crowd)}`;

/** @type {(who: Person, crowd?: Person[]) => HTMLElement} */
export function nameTag(who, crowd = []) {
  const tag = tagOf(who, crowd);
  const machine = (who.opponent || who.bot) && badge("bot", t(who.opponent ? `opponent.${who.opponent}` : "bot"));
  return h("span", "name", h("bdi", "", who.name), tag ? h("small", "", tag) : null, machine);
}
