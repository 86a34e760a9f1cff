// Reads the server's HTTP routes, and notices when it has been upgraded.

/** The folder of this build's files, as index.html names it. */
export const BUILD_PATH = new URL("..", import.meta.url).pathname.split("/").slice(-3).join("/");
const RELOAD_GAP_MS = 30_000;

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

/** Reloads if the server now has other files, but never twice in a row. The address keeps the seat. */
export async function reloadIfUpgraded() {
  const page = await fetch(location.pathname).then(
    (response) => (response.ok ? response.text() : ""),
    () => "",
  );
  if (!page || page.includes(BUILD_PATH) || Date.now() - history.state?.reloaded < RELOAD_GAP_MS) return false;
  history.replaceState({ ...history.state, reloaded: Date.now() }, "");
  location.reload();
  return true;
}
