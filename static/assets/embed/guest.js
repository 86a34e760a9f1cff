// Keeps a player through a reload in a frame that is denied storage, as many browsers deny it to another site's.

import { me, recall, remember, setIdentity } from "../lib/storage.js";
import { usePartitionedCookie } from "../net/cookie.js";

/** The site around the frame may lend a token, as the frame's name. Nothing is ever told to that site. */
const LENT_TOKEN = /^gridcade:([0-9a-f]{32})$/i;

export function keepGuest() {
  if (hasStorage()) return;
  // A cookie outlasts a reload of the site around the frame, where the browser allows one.
  usePartitionedCookie();
  // The history entry outlasts only a reload of the frame, but in any browser.
  if (history.state?.guest) setIdentity(history.state.guest);
  else remember("token", window.name.match(LENT_TOKEN)?.[1] ?? null);
  addEventListener("identity", noteGuest);
  addEventListener("hashchange", noteGuest);
}

function hasStorage() {
  try {
    localStorage.setItem("gridcade", "");
    localStorage.removeItem("gridcade");
    return true;
  } catch {
    return false;
  }
}

function noteGuest() {
  const player = me();
  if (player) history.replaceState({ ...history.state, guest: { token: recall("token"), player } }, "");
}
