// Pauses a solo round that moves by itself while its player cannot see it, and brings it back with a countdown.

import { recall, remember } from "../lib/storage.js";

/**
 * Returns a function to call after each change of the session. The reason for the pause is kept in storage, so that a
 * reload or a duplicated tab carries on too, and a pause that the player asked for stays.
 * @type {(session: Session, send: Send, applies: () => boolean, signal: AbortSignal) => () => void}
 */
export function pauseWhileAway(session, send, applies, signal) {
  function check() {
    if (!applies()) return;
    const moving = session.status === "running" || session.status === "countdown";
    if (document.hidden && moving) {
      remember("away", session.code ?? null);
      send({ type: "pause" });
    } else if (!document.hidden && recall("away") === session.code) {
      remember("away", null);
      if (session.status === "paused") send({ type: "resume", countdown: true });
    }
  }
  document.addEventListener("visibilitychange", check, { signal });
  return check;
}
