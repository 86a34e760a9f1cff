// The two ways to play from a solo replay: against it from the start, or on from the position on screen.

import { isSolo, modeInfo } from "../lib/catalog.js";
import { button, link } from "../lib/ui.js";
import { withQuery } from "../net/http.js";
import { updateAddress } from "./address.js";
import { word } from "./words.js";

/** @param {import("../session/playback.js").Playback} playback @param {string} id */
export function offersToPlay(playback, id) {
  const { session, view } = playback.stage;
  const { game, mode } = session;
  const info = modeInfo(game, mode);
  if (!info || !isSolo(info)) return { buttons: [], update() {} };

  const playOn = button(word("play.on"), () => {
    const options = Object.entries(view?.position?.() ?? {}).map(([name, value]) => [name, JSON.stringify(value)]);
    // Back returns to this moment.
    updateAddress({ at: playback.position });
    location.assign(withQuery(`#/play/${game}/${mode}`, Object.fromEntries(options)));
  });
  return {
    buttons: [link(`#/beat/${id}`, word("beat"), "primary"), view?.position && playOn],
    update() {
      playOn.disabled = view?.scores()[0]?.finished ?? false;
    },
  };
}
