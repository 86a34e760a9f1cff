// Picks the language, and puts words, numbers and times into it.

import { loaded } from "./load.js";
import { recall, remember } from "./storage.js";

/** The server lists the files of lang/ here. */
export const languages = (document.documentElement.dataset.languages ?? "").split(" ");
export let language = "en";

/** @type {Record<string, string>} */
let words = {};
let numbers = new Intl.NumberFormat(language);

/** @param {string} [choice] the player's, which is remembered; without it, the earlier choice or the browser's */
export async function setLanguage(choice) {
  if (choice) remember("language", choice);
  const code = preferredLanguage();
  const file = await loaded(import(`../lang/${code}.js`));
  words = file.default;
  language = code;
  numbers = new Intl.NumberFormat(code);
  document.documentElement.lang = code;
}

function preferredLanguage() {
  for (const tag of [recall("language") ?? "", ...navigator.languages]) {
    const [withoutRegion] = tag.split("-");
    if (languages.includes(tag)) return tag;
    if (languages.includes(withoutRegion)) return withoutRegion;
  }
  return "en";
}

/** @param {string} code */
export const languageName = (code) => new Intl.DisplayNames(code, { type: "language" }).of(code);

/** The text for `key`, with its blanks filled in. @type {typeof fillBlanks} */
export const t = (key, values) => fillBlanks(words[key] ?? key, values);

/**
 * Fills in `{blanks}`. Text of the form "one|other" is chosen by `values.n`.
 * @param {string} text
 * @param {Record<string, string | number>} [values]
 */
export function fillBlanks(text, values = {}) {
  const [one, other = one] = text.split("|");
  return (values.n === 1 ? one : other).replace(/{(\w+)}/g, (_, blank) => {
    const value = values[blank];
    return typeof value === "number" ? number(value) : value;
  });
}

/** The text for `key` if the language has any. @type {(key: string, fallback: string) => string} */
export const tOr = (key, fallback) => words[key] ?? fallback;

/** @param {number} value */
export const number = (value) => numbers.format(value);

/** Minutes and seconds. @param {number} seconds */
export const duration = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** A date of another year has that in place of the time of day. @param {string} at an ISO time */
export function when(at) {
  const date = new Date(at);
  if (date.getFullYear() !== new Date().getFullYear())
    return date.toLocaleDateString(language, { dateStyle: "medium" });
  return date.toLocaleString(language, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
}
