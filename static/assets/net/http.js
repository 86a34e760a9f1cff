// Reads the server's HTTP routes.

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */

/** @type {(path: string, query: Query) => string} */
export function withQuery(path, query) {
  const given = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value) given.set(name, String(value));
  }
  return String(given) ? `${path}?${given}` : path;
}

/**
 * Its JSON. A refusal is thrown as an error with the server's `code`.
 * @type {(response: Response) => Promise<unknown>}
 */
export async function readAnswer(response) {
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(body.message), { code: body.code });
  return body;
}

/** The server's `code` for a refusal. Any other failure has none. @param {unknown} error */
export const codeOf = (error) => /** @type {{code?: string}} */ (error).code;

/** @type {(path: string, query?: Query, token?: string) => Promise<unknown>} */
export async function get(path, query = {}, token) {
  const options = token ? { headers: { Authorization: `Bearer ${token}` } } : {};
  return readAnswer(await fetch(withQuery(path, query), options));
}

/** The first leaderboard that fits the query. @param {Query} query */
export async function getBoard(query) {
  const { boards } = /** @type {Server.Boards} */ (await get("scores", query));
  return boards[0];
}

/** @param {number} limit */
export async function getSessions(limit) {
  const { sessions } = /** @type {Server.Sessions} */ (await get("sessions", { limit }));
  return sessions;
}
