// The daily challenge's words, but for those on the home page.

import { language } from "../lib/i18n.js";
import { wordsFrom } from "../lib/words.js";
import en from "./lang/en.js";
import zh from "./lang/zh.js";

export const word = wordsFrom({ en, zh });

/** The server's day, whatever the device's time zone. @param {string} date as YYYY-MM-DD */
export const dayText = (date) => new Date(date).toLocaleDateString(language, { dateStyle: "medium", timeZone: "UTC" });
