// The words of replays and rematches.

import { wordsFrom } from "../lib/words.js";
import en from "./lang/en.js";
import zh from "./lang/zh.js";

export const word = wordsFrom({ en, zh });

/** "Tick 12" or "Move 12". @type {(playback: import("../session/playback.js").Playback, n: number) => string} */
export const stepText = ({ stage }, n) => word(stage.realtime ? "tick" : "move", { n });
