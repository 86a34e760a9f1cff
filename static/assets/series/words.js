// The words of a series and its ratings.

import { wordsFrom } from "../lib/words.js";
import en from "./lang/en.js";
import zh from "./lang/zh.js";

export const word = wordsFrom({ en, zh });
