// Gets or renames the visitor's identity where no session is open.

import { recall, setIdentity } from "../lib/storage.js";
import { openSocket } from "./link.js";

/**
 * Says hello on a socket of its own, renames if `name` is given, and keeps the identity that the server answers.
 * @param {{name?: string, token?: string}} [change] a `token` replaces the identity of this browser
 * @returns {Promise<Person>}
 */
export function identify({ name, token = recall("token") ?? undefined } = {}) {
  const socket = openSocket();
  const requests = [{ type: "hello", token }, ...(name === undefined ? [] : [{ type: "rename", name }])];
  const sendNext = () => socket.send(JSON.stringify(requests.shift()));
  return new Promise((resolve, reject) => {
    socket.onopen = sendNext;
    socket.onclose = () => reject(new Error("the socket closed"));
    socket.onmessage = ({ data }) => {
      /** @type {Incoming} */
      const answer = JSON.parse(data);
      if (answer.type === "welcome" && requests.length) return sendNext();
      socket.close();
      if (answer.type !== "welcome") return reject(answer);
      setIdentity(answer);
      resolve(answer.player);
    };
  });
}
