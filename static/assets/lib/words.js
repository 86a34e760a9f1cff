// Words that load with the feature that needs them, and so weigh nothing on a first visit.

import { fillBlanks, language } from "./i18n.js";

/**
 * Makes a function like `t`. A language that lacks these words gets the English.
 * @type {(languages: Record<string, Record<string, string> | undefined>) => typeof fillBlanks}
 */
export const wordsFrom = (languages) => (key, values) =>
  fillBlanks(languages[language]?.[key] ?? languages.en?.[key] ?? key, values);
