// Reads the server's HTTP routes.

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */

/** @type {(path: string, query: Query) => string} */
export function withQuery(path, query) {
  const pairs = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/**
 * A route's JSON. A refusal is thrown as an error with the server's `code`.
 * @type {(path: string, query?: Query, token?: string) => Promise<unknown>}
 */
export async function get(path, query = {}, token) {
  const response = await fetch(withQuery(path, query), token ? { headers: { Authorization: `Bearer ${token}` } } : {});
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(body.message), { code: body.code });
  return body;
}

/** @param {Query} query */
export const getBoard = async (query) => /** @type {{boards: ScoreBoard[]}} */ (await get("scores", query)).boards[0];

/** @param {number} limit */
export const getSessions = async (limit) =>
  /** @type {{sessions: Listing[]}} */ (await get("sessions", { limit })).sessions;
