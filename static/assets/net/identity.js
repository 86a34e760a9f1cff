// Gets, renames or replaces the player's identity where no session is open.

import { oldKey, recall, remember, setIdentity, storageKey } from "../lib/storage.js";
import { openSocket } from "./connection.js";
import { saveCookie } from "./cookie.js";

/** The token stays in the fragment, which a browser never sends to a server. */
export const secretLink = () => `${location.origin}${location.pathname}#/identity/${recall("token")}`;

/** An identity that this browser does not yet keep. */
export const newIdentity = () => welcomeAfter({ type: "hello" });

/** @param {string} name @returns {Promise<Person>} */
export async function rename(name) {
  const welcome = await welcomeAfter({ type: "hello", token: recall("token") ?? undefined }, { type: "rename", name });
  setIdentity(welcome);
  return welcome.player;
}

/**
 * Hands this browser to another player, and opens the page at `hash` afresh, so that nothing of the last one is left.
 * @type {(identity: {token: string, player: Person}, hash: string) => Promise<void>}
 */
export async function becomePlayer(identity, hash) {
  setIdentity(identity);
  await saveCookie();
  // Last, since a party's open connection goes on writing its note.
  forgetPlayer();
  history.replaceState(null, "", hash);
  location.reload();
}

/** What belongs to the device, and the identity, which other tabs must never find missing. */
const KEPT = ["language", "muted", "address", "token", "id", "name"];

/** Drops all that is remembered of the player but their identity. */
function forgetPlayer() {
  const prefix = storageKey("");
  try {
    for (const stored of Object.keys(localStorage)) {
      const key = stored.slice(prefix.length);
      // A key with a slash is of a server under a longer prefix.
      if (stored.startsWith(prefix) && !key.includes("/") && !KEPT.includes(key)) remember(key, null);
    }
    for (const key of ["token", "id", "name"]) localStorage.removeItem(oldKey(key));
  } catch {
    // Storage is denied, so the reload forgets it all.
  }
}

/**
 * Sends messages that `welcome` answers, on a socket of its own, and returns the last answer.
 * @type {(hello: Outgoing, then?: Outgoing) => ReturnType<typeof ask>}
 */
async function welcomeAfter(hello, then) {
  const socket = openSocket();
  try {
    await next(socket, "open");
    const welcome = await ask(socket, hello);
    return then ? await ask(socket, then) : welcome;
  } finally {
    socket.close();
  }
}

/**
 * Sends a message that `welcome` answers, and throws any other answer.
 * @param {WebSocket} socket
 * @param {Outgoing} message
 */
async function ask(socket, message) {
  socket.send(JSON.stringify(message));
  const { data } = await next(socket, "message");
  /** @type {Incoming} */
  const answer = JSON.parse(data);
  if (answer.type !== "welcome") throw answer;
  return answer;
}

/** @type {<Type extends "open" | "message">(socket: WebSocket, type: Type) => Promise<WebSocketEventMap[Type]>} */
const next = (socket, type) =>
  new Promise((resolve, reject) => {
    socket.addEventListener(type, resolve, { once: true });
    socket.onclose = () => reject(new Error("the socket closed"));
  });
