// Plays a stored round in any element, as the projector shows it: with no controls, and ending on its results.

import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { showOutcome } from "./outcome.js";
import { loadPlayback } from "./playback.js";

/**
 * @typedef {object} Screening
 * @property {number} [speed]
 * @property {number} [longestMs] A round that would be on screen for longer is shown from so long before its end.
 * @property {string} [following] The id of the player to follow.
 * @property {string} [caption]
 * @property {Child} [corner] What stands where a player's controls would.
 */

/**
 * Resolves when the round has ended, or `signal` has aborted. The stage stays up until then.
 * @type {(el: HTMLElement, id: string, signal: AbortSignal, how?: Screening) => Promise<void>}
 */
export async function screenReplay(el, id, signal, how = {}) {
  const { speed = 1, longestMs = Number.POSITIVE_INFINITY } = how;
  const playback = await loadPlayback(id, signal);
  if (signal.aborted) return;
  project(el, playback, how);
  playback.speed = speed;
  playback.jump(playback.positionBeforeEnd(longestMs * speed));
  await playback.playToEnd();
}

/** @type {(el: HTMLElement, playback: import("./playback.js").Playback, how: Screening) => void} */
export function project(el, { stage }, { following, caption = t("replay"), corner }) {
  stage.session.following = following;
  showOutcome(stage, true);
  fill(stage.prompt, h("p", "prompt", caption));
  fill(stage.controls, corner);
  fill(el, stage.el);
}
