// Keeps a copy of the identity in a cookie that the server sets, since Safari erases storage after a week away.

import { recall, setIdentity } from "../lib/storage.js";
import { readAnswer } from "./http.js";

/** Changes go one at a time, so that the last one stands. @type {Promise<unknown>} */
let changes = Promise.resolve();
let page = location.origin + location.pathname;

/** A frame that has no storage may still have a cookie, if it is one for the site around the frame alone. */
export function usePartitionedCookie() {
  page += "?partitioned";
}

/** @type {(method: string, headers?: Record<string, string>) => Promise<Response>} */
const ask = (method, headers) =>
  fetch("identity/token", {
    method,
    headers: { ...headers, "Gridcade-Page": page },
    // Under the page's own policy, some browsers would send `Origin: null`.
    referrerPolicy: "same-origin",
  });

/** Renews the cookie, or clears it if there is no identity. After a failure, the next visit does it. */
export function saveCookie() {
  const token = recall("token");
  const change = () => (token ? ask("PUT", { Authorization: `Bearer ${token}` }) : ask("DELETE"));
  changes = changes.then(change).catch(() => {});
  return changes;
}

/** Fills empty storage from the cookie. It throws if it cannot ask, since a new identity would replace the old. */
export async function recoverIdentity() {
  if (recall("token")) return;
  await changes;
  const response = await ask("GET");
  // A proxy may bar the route or drop the header, and the game must still play.
  if ([204, 403, 404].includes(response.status)) return;
  setIdentity(/** @type {{token: string, player: Person}} */ (await readAnswer(response)));
}
