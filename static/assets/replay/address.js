// What a replay's link says: whom it follows, and at which moment it opens.

/** @typedef {import("../session/playback.js").Playback} Playback */

/** Safari refuses a page that changes its address too often. */
const SETTLE_MS = 300;

const query = () => new URLSearchParams(location.hash.split("?")[1]?.toLowerCase());

export const linkedPlayer = () => query().get("player")?.trim();

/** Stops at the link's moment, or with none, plays from the start. @param {Playback} playback */
export function goToLinkedMoment(playback) {
  const at = Number.parseInt(query().get("at") ?? "", 10);
  playback.jump(at || 0);
  if (Number.isNaN(at)) playback.setPlaying(true);
}

/** Changes these values in the address bar, and keeps any others. @param {Record<string, unknown>} values */
export function updateAddress(values) {
  const [path, search] = location.hash.split("?");
  const kept = new URLSearchParams(search);
  for (const [name, value] of Object.entries(values)) {
    if (value === undefined) kept.delete(name);
    else kept.set(name, String(value));
  }
  history.replaceState(history.state, "", String(kept) ? `${path}?${kept}` : path);
}

/**
 * Gives a function to call on each change, which keeps the moment at which the replay rests in the address.
 * @param {Playback} playback
 */
export function followInAddress(playback) {
  let timer = 0;
  function write() {
    const isResting = !playback.playing && playback.position < playback.last;
    updateAddress({ at: isResting ? playback.position : undefined });
  }
  playback.stage.signal.addEventListener("abort", () => clearTimeout(timer));
  return () => {
    clearTimeout(timer);
    timer = setTimeout(write, SETTLE_MS);
  };
}
