// A party's finished rounds.

import { get } from "../net/http.js";

/**
 * The rounds before the newest `skip`, the newest first, and how many there are in all.
 * @type {(code: string | undefined, count: number, skip?: number) => Promise<Server.Rounds>}
 */
export async function latestRounds(code, count, skip = 0) {
  const path = `sessions/${code}/rounds`;
  const { total } = /** @type {Server.Rounds} */ (await get(path, { limit: 1 }));
  const end = total - skip;
  if (end <= 0) return { total, rounds: [] };
  const limit = Math.min(count, end);
  const { rounds } = /** @type {Server.Rounds} */ (await get(path, { limit, offset: end - limit }));
  return { total, rounds: rounds.reverse() };
}
