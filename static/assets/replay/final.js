// One chosen replay in the projector view. It has no buttons: whoever presents it uses the keys, or taps the board.

import { fill, h } from "../lib/dom.js";
import { wordmark } from "../lib/pixels.js";
import { onKeys } from "../session/input.js";
import { loadPlayback } from "../session/playback.js";
import { project } from "../session/screening.js";
import { goToLinkedMoment, linkedPlayer } from "./address.js";
import { stepText, word } from "./words.js";

/** @type {(main: HTMLElement, id: string, signal: AbortSignal) => Promise<void>} */
export async function open(main, id, signal) {
  const playback = await loadPlayback(id, signal);
  if (signal.aborted) return;
  const { stage } = playback;
  const counter = h("p", "counter");
  const corner = [counter, h("p", "keys muted", word("keys")), h("div", "brand", wordmark())];
  project(main, playback, { following: linkedPlayer(), corner });
  playback.onchange = () => fill(counter, stepText(playback, playback.position));
  onKeys(stage, playback.step, { " ": playback.toggle });
  stage.board.onclick = playback.toggle;
  goToLinkedMoment(playback);
}
