// The words of the operator's page and of reports, which a first visit does not load.

import { fillBlanks, language } from "../lib/i18n.js";
import en from "./lang/en.js";
import zh from "./lang/zh.js";

/** @type {Record<string, Record<string, string> | undefined>} */
const LANGUAGES = { en, zh };

/** As `t`. A language that lacks these words gets the English. @type {typeof fillBlanks} */
export const word = (key, values) => fillBlanks(LANGUAGES[language]?.[key] ?? LANGUAGES.en?.[key] ?? key, values);
