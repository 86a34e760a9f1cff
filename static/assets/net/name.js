// Keeps the name in the top bar true when the player renames on another device.

import { every } from "../lib/dom.js";
import { me, recall, setIdentity } from "../lib/storage.js";
import { get } from "./http.js";

const POLL_MS = 15_000;

/** What a session last called the player. It may be a generated name, so it is only a hint to ask. */
let lastSeen = "";

/**
 * A session tells of a new name by itself. Any other page has to ask.
 * @type {(page: string, signal: AbortSignal) => void}
 */
export function watchName(page, signal) {
  if (page === "play" || page === "tv" || signal.aborted) return;
  refreshName();
  every(POLL_MS, signal, refreshName);
  addEventListener("focus", refreshName, { signal });
}

async function refreshName() {
  const token = recall("token");
  const name = me()?.name;
  if (!token) return;
  const answer = /** @type {Server.Me | undefined} */ (await get("me", { limit: 1 }, token).catch(() => {}));
  // A change made here in the meantime is newer.
  if (answer && token === recall("token") && name === me()?.name) setIdentity({ token, player: answer.player });
}

/** @param {Person[]} people whom a session has just named */
function noticeName(people) {
  const own = me();
  const name = people.find(({ id }) => id === own?.id)?.name;
  if (!name || name === lastSeen) return;
  lastSeen = name;
  if (name !== own?.name) refreshName();
}

addEventListener("people", (event) => noticeName(/** @type {CustomEvent<Person[]>} */ (event).detail));
