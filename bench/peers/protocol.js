// The JSON protocol for Bun and Socket.IO, which differ only in how they carry it. Only what loadgen reads is exact.
import { randomUUID } from "node:crypto";
import { Crowd } from "./crowd.js";
import { Game2048, Snake, TICK_MS } from "./games.js";

/**
 * `transport` has send(socket, message), publish(topic, message), subscribe(socket, topic)
 * and unsubscribe(socket, topic). Each connection keeps one `newClient()`.
 */
export function createProtocol(transport) {
  const sessions = new Map();
  let nextId = 1;

  function enter(socket, client, session, seat) {
    client.session = session;
    client.seat = seat;
    transport.subscribe(socket, session.id);
    const { id, kind, seq, status, players, game } = session;
    transport.send(socket, {
      type: "snapshot",
      session: id,
      game: kind,
      mode: "classic",
      seat,
      seq,
      status,
      players,
      state: game.state(),
    });
  }

  function leave(socket, client) {
    if (client.crowdSession?.host === socket) client.crowdSession.crowd.stop();
    const { session } = client;
    if (!session) return;
    transport.unsubscribe(socket, session.id);
    if (client.seat === 0 && session.status !== "over") finish(session);
    client.session = client.seat = null;
  }

  function finish(session) {
    session.status = "over";
    clearInterval(session.timer);
    sessions.delete(session.id);
    transport.publish(session.id, {
      type: "over",
      seq: ++session.seq,
      results: [{ seat: 0, score: session.game.score }],
    });
  }

  function tick(session) {
    const { game } = session;
    const outcome = game.tick();
    if (outcome === "dead") return finish(session);
    const diff = { type: "diff", seq: ++session.seq, tick: game.ticks, steps: game.heading.letter };
    if (outcome === "ate") Object.assign(diff, { grew: [0], eaten: [game.body[0]], food: [game.food] });
    transport.publish(session.id, diff);
  }

  function move(socket, session, dir) {
    const { game } = session;
    if (session.kind === "snake") return game.steer(dir);
    const moved = game.move(dir);
    if (!moved) return transport.send(socket, { type: "blocked" });
    transport.publish(session.id, {
      type: "diff",
      seq: ++session.seq,
      seat: 0,
      dir,
      cells: moved.cells,
      spawn: moved.spawn,
      score: game.score,
    });
    if (game.over) finish(session);
  }

  /** A crowd's host is not subscribed, but is written to first, as gridcade's is. */
  function enterCrowd(socket, client, session, voter) {
    const { id, seq, status, crowd } = session;
    client.crowdSession = session;
    client.voter = voter;
    if (voter) transport.subscribe(socket, id);
    const snapshot = { type: "snapshot", session: id, game: "2048", mode: "crowd", seat: null, team: voter?.team };
    transport.send(socket, { ...snapshot, seq, status, state: crowd.state() });
  }

  function startCrowd(session) {
    const tellAll = (messages) => {
      for (const message of messages) transport.send(session.host, message);
      for (const message of messages) transport.publish(session.id, message);
    };
    session.status = "running";
    session.crowd.start(
      (votes) => transport.send(session.host, votes),
      (beat, moves) => tellAll([beat, ...moves.map((move) => ({ type: "diff", seq: ++session.seq, ...move }))]),
    );
    tellAll([{ type: "status", seq: ++session.seq, status: "running" }]);
  }

  function receiveInCrowd(session, voter, message) {
    if (message.type === "move" && voter && session.status === "running") session.crowd.vote(voter, message.dir);
    else if (message.type === "start" && !voter && session.status === "waiting") startCrowd(session);
  }

  function receive(socket, client, message) {
    if (client.crowdSession) return receiveInCrowd(client.crowdSession, client.voter, message);
    const own = client.seat === 0 ? client.session : null;
    switch (message.type) {
      case "move":
        if (own?.status === "running") move(socket, own, message.dir);
        break;
      case "hello":
        client.player = { id: `p${nextId++}`, name: message.name };
        transport.send(socket, { type: "welcome", protocol: 1, player: client.player, token: randomUUID() });
        break;
      case "create": {
        leave(socket, client);
        if (message.mode === "crowd") {
          const session = { id: `s${nextId++}`, crowd: new Crowd(), host: socket, seq: 0, status: "waiting" };
          sessions.set(session.id, session);
          return enterCrowd(socket, client, session, null);
        }
        const game = message.game === "snake" ? new Snake() : new Game2048();
        const session = {
          id: `s${nextId++}`,
          kind: message.game,
          game,
          seq: 0,
          status: "waiting",
          players: [client.player],
          timer: undefined,
        };
        sessions.set(session.id, session);
        enter(socket, client, session, 0);
        break;
      }
      case "join": {
        const session = sessions.get(message.session);
        if (session?.crowd) enterCrowd(socket, client, session, session.crowd.newVoter());
        break;
      }
      case "watch":
        leave(socket, client);
        if (sessions.has(message.session)) enter(socket, client, sessions.get(message.session), null);
        break;
      case "start":
        if (own?.status !== "waiting") break;
        own.status = "running";
        if (own.kind === "snake") own.timer = setInterval(tick, TICK_MS, own);
        transport.publish(own.id, { type: "status", seq: ++own.seq, status: "running" });
        break;
    }
  }

  return {
    receive,
    leave,
    newClient: () => ({ player: null, session: null, seat: null, crowdSession: null, voter: null }),
  };
}
