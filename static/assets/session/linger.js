// Keeps a solo round's result on a spectator's screen, however soon its player starts another.

import { every } from "../lib/dom.js";

const READING_MS = 8000;

/** @param {Session} session */
export const watchesSoloResult = ({ seat, party, status }) => seat === null && !!party?.solo && status === "over";

/**
 * Returns a function that takes each message. The next round's are held back until there has been time to read the
 * result and that round has begun.
 * @type {(session: Session, deliver: (message: Incoming) => void, signal: AbortSignal) => (message: Incoming) => void}
 */
export function lingerOnResult(session, deliver, signal) {
  /** @type {Incoming[]} */
  let held = [];

  function release() {
    if (performance.now() - session.stamp < READING_MS) return;
    const hasBegun = held.some((message) => "status" in message && message.status !== "waiting");
    if (!hasBegun) return;
    for (const message of held.splice(0)) deliver(message);
  }

  every(250, signal, release);
  return (message) => {
    if (message.type === "snapshot" && watchesSoloResult(session)) {
      const isSameResult = message.status === "over" && message.replay === session.replay;
      held = isSameResult ? [] : [message];
    } else if (held.length) {
      held.push(message);
    }
    // Who is here does not belong to a round.
    if (!held.length || message.type === "audience" || message.type === "players") deliver(message);
    release();
  };
}
