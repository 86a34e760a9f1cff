// Decides which public session the TV shows. The server lists them with the most interesting first.

/**
 * The session on screen. `shownMs` is how long it has been there, and `stillMs` how long since it last moved or ended.
 * @typedef {{code: string, isOver: boolean, inSeries?: boolean, shownMs: number, stillMs: number}} Showing
 */

/** Time to read a result. */
const RESULT_MS = 6000;
/** A game in play gives way to a larger one soon, and to any other that is listed above it later. */
const STAY_MS = { beforeLarger: 4000, beforeOther: 30_000 };
/** How long a player may think while nobody else plays. */
const THINKING_MS = 25_000;

/** @param {Server.Listing} listing */
const people = ({ players }) => players.filter(({ connected, opponent }) => connected && !opponent).length;

/** Somewhere that a passer-by could join before it starts. @param {Server.Listing} listing */
const isLobby = ({ status, open, matched }) => open && (status === "waiting" || (matched && status === "over"));

/**
 * The code of the session to show, or nothing when nobody plays.
 * @type {(sessions: Server.Listing[], showing?: Showing) => string | undefined}
 */
export function choose(sessions, showing) {
  const best = sessions.find(({ active, status }) => active && status !== "over") ?? sessions.find(isLobby);
  if (!showing) return best?.session;
  if (showing.isOver && showing.stillMs < RESULT_MS) return showing.code;
  const current = sessions.find(({ session }) => session === showing.code);
  return current && holdsScreen(current, best, showing) ? current.session : best?.session;
}

/** @type {(current: Server.Listing, best: Server.Listing | undefined, showing: Showing) => boolean} */
function holdsScreen(current, best, { inSeries, shownMs, stillMs }) {
  // A quick series is often listed between two of its rounds.
  if (current.status === "over") return !!inSeries && !best?.active && stillMs < RESULT_MS;
  if (!best?.active) return current.status === "running" && stillMs < THINKING_MS;
  if (!current.active) return false;
  return shownMs < (people(best) > people(current) ? STAY_MS.beforeLarger : STAY_MS.beforeOther);
}
