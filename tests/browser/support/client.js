// A player or spectator with no browser, to fill a session or to read the server's own state.

import { once } from "node:events";
import { PATIENCE_MS, until } from "./wait.js";

export async function connect(server, hello = {}) {
  const socket = new WebSocket(`ws://127.0.0.1:${server.port}/ws`);
  const client = {
    /** Everything received, each with the time `at` which it came. */
    log: [],
    send: (message) => socket.send(JSON.stringify(message)),
    close: () => socket.close(),

    /** Sends a message and returns the next one of the given type. An error in its place is thrown. */
    async ask(message, type = "snapshot") {
      const signal = AbortSignal.timeout(PATIENCE_MS);
      let read = client.log.length;
      client.send(message);
      for (;;) {
        if (read === client.log.length) await once(socket, "message", { signal });
        const answer = client.log[read++];
        if (answer.type === type) return answer;
        if (answer.type === "error") throw new Error(answer.message);
      }
    },
  };
  socket.addEventListener("message", ({ data }) => client.log.push({ ...JSON.parse(data), at: Date.now() }));
  await once(socket, "open");
  return Object.assign(client, await client.ask({ type: "hello", ...hello }, "welcome"));
}

/** The server's view of a session now. */
export async function snapshotOf(server, session) {
  const client = await connect(server);
  const snapshot = await client.ask({ type: "watch", session });
  client.close();
  return snapshot;
}

/** Plays a short ranked round of 2048, and returns the player and the round's `over`. */
export async function postScore(server, hello, moves = 24, mode = "classic") {
  const client = await connect(server, hello);
  await client.ask({ type: "create", game: "2048", mode });
  client.send({ type: "start" });
  for (let move = 0; move < moves; move++)
    client.send({ type: "move", dir: ["left", "down", "right", "up"][move % 4] });
  client.send({ type: "leave" });
  // An unlucky board ends before its last move, which is then refused.
  const over = await until(() => client.log.find(({ type }) => type === "over"));
  client.close();
  return { ...over, player: client.player, token: client.token };
}
