// Calls the /admin routes. The token is kept in this module alone: in no address, cookie or storage.

import { readAnswer, withQuery } from "../net/http.js";

let token = "";

export const isUnlocked = () => token !== "";

export function lock() {
  token = "";
}

/** Keeps the token only if the server takes it. @param {string} typed */
export async function unlock(typed) {
  await call("GET", "status", typed.trim());
  token = typed.trim();
}

/** @type {(method: string, path: string, bearer: string) => Promise<unknown>} */
async function call(method, path, bearer) {
  // A header holds bytes, and a token may be in any script.
  const bytes = String.fromCharCode(...new TextEncoder().encode(bearer));
  const response = await fetch(`admin/${path}`, { method, headers: { Authorization: `Bearer ${bytes}` } });
  return response.status === 204 ? null : readAnswer(response);
}

/** @type {(path: string, query?: import("../net/http.js").Query) => Promise<unknown>} */
export const read = (path, query = {}) => call("GET", withQuery(path, query), token);

/** @type {(method: string, path: string) => Promise<unknown>} */
export const change = (method, path) => call(method, path, token);
