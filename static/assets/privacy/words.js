// The words about stored data.

import { wordsFrom } from "../lib/words.js";
import en from "./lang/en.js";
import zh from "./lang/zh.js";

export const word = wordsFrom({ en, zh });
