// Asks the server for a day's challenges, and how the player has done in them.

import { t } from "../lib/i18n.js";
import { recall } from "../lib/storage.js";
import { get } from "../net/http.js";

const MINUTE_MS = 60_000;

/** Today's, without a `date`. @type {(date?: string | null) => Promise<Server.DailyChallenges>} */
export const getDaily = (date) =>
  /** @type {Promise<Server.DailyChallenges>} */ (get("daily", { date }, recall("token") ?? undefined));

/** @param {Server.DailyChallenges} daily */
export function timeToNext({ next_ms }) {
  const minutes = Math.ceil(next_ms / MINUTE_MS);
  return t("daily.next", { hours: Math.floor(minutes / 60), minutes: minutes % 60 });
}
