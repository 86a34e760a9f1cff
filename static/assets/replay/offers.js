// The two ways to play from a solo replay: against it from the start, or on from the position on screen.

import { gameInfo, isSolo, modeInfo } from "../lib/catalog.js";
import { button, link } from "../lib/ui.js";
import { get, withQuery } from "../net/http.js";
import { updateAddress } from "./address.js";
import { word } from "./words.js";

/** @typedef {import("../session/playback.js").Playback} Playback */

/** Nothing for a round of several, or for today's daily challenge. @param {Playback} playback @param {string} id */
export async function offersToPlay(playback, id) {
  const { session, view } = playback.stage;
  const mode = modeInfo(session.game, session.mode);
  if (!mode || !isSolo(mode) || (await isOfToday(session))) return undefined;
  const playOn = button(word("play.on"), () => playOnFromHere(playback));
  return {
    buttons: [link(`#/beat/${id}`, word("beat"), "primary"), view?.position && playOn],
    update() {
      playOn.disabled = view?.scores()[0]?.finished ?? false;
    },
  };
}

/** @param {Session} session */
async function isOfToday({ date }) {
  if (!date) return false;
  const { today } = /** @type {Server.DailyChallenges} */ (await get("daily"));
  return date === today;
}

/** @param {Playback} playback */
function playOnFromHere({ stage, position }) {
  const { game, mode } = stage.session;
  // The daily challenge takes no options, so its position goes on in the game's usual mode.
  const nextMode = mode === "daily" ? gameInfo(game)?.modes[0].mode : mode;
  const options = Object.entries(stage.view?.position?.() ?? {}).map(([name, value]) => [name, JSON.stringify(value)]);
  // So that Back returns to this moment.
  updateAddress({ at: position });
  location.assign(withQuery(`#/play/${game}/${nextMode}`, Object.fromEntries(options)));
}
