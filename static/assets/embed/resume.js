// When the site around a frame reloads, the frame starts again from its link, and has no Home to offer an unfinished
// round. So an embedded game continues it.

import { gameInfo, isSolo, loadCatalog } from "../lib/catalog.js";
import { recall } from "../lib/storage.js";
import { recoverIdentity } from "../net/cookie.js";
import { get } from "../net/http.js";

const GAME_LINK = /^#\/?play\/([^/?]+)\/?([^/?]*)$/;

/** The link of the player's newest unfinished round of the game that `hash` opens, if any. @param {string} hash */
export async function resumeRound(hash) {
  const [, game, namedMode] = hash.toLowerCase().match(GAME_LINK) ?? [];
  if (!game) return undefined;
  // If the server cannot be reached, the game's own page says so.
  const rounds = await resumableRounds().catch(() => []);
  const mode = namedMode || gameInfo(game)?.modes.find(isSolo)?.mode;
  const round = rounds.find((round) => round.game === game && round.mode === mode);
  return round && `#/join/${round.session}`;
}

/** Another day's challenge is left out, since a link to the daily challenge means today's. */
async function resumableRounds() {
  await Promise.all([loadCatalog(), recoverIdentity()]);
  const token = recall("token");
  if (!token) return [];
  const { unfinished } = /** @type {Server.Me} */ (await get("me", {}, token));
  if (!unfinished.some(({ date }) => date)) return unfinished;
  const { today } = /** @type {Server.DailyChallenges} */ (await get("daily"));
  return unfinished.filter(({ date }) => !date || date === today);
}
