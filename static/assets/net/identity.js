// Gets or renames the player's identity where no session is open.

import { recall, setIdentity } from "../lib/storage.js";
import { openSocket } from "./connection.js";

/**
 * Says hello on a socket of its own, renames if `name` is given, and keeps the identity that the server answers.
 * @param {{name?: string, token?: string}} [change] a `token` replaces the identity of this browser
 * @returns {Promise<Person>}
 */
export async function identify({ name, token = recall("token") ?? undefined } = {}) {
  const socket = openSocket();
  try {
    await next(socket, "open");
    let welcome = await ask(socket, { type: "hello", token });
    if (name !== undefined) welcome = await ask(socket, { type: "rename", name });
    setIdentity(welcome);
    return welcome.player;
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
