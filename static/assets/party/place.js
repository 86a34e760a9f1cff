// A player's place in one party while they look at another page: a connection with no screen.

import { sound } from "../lib/sound.js";
import { errorText, toast } from "../lib/ui.js";
import { Connection } from "../net/connection.js";
import { emptySession, underway, updateSession } from "../session/state.js";
import { forgetNote, keepNote, noteFor, noteOf, THIS_TAB } from "./memory.js";

export class Place {
  /** Without one, the server keeps the place only as it does for anyone who drops. @type {Connection | undefined} */
  connection;
  session = emptySession();
  /** What to send as soon as the connection is in. @type {"leave" | "close" | undefined} */
  #farewell;

  /** @param {string} code @param {() => void} onchange */
  constructor(code, onchange) {
    this.code = code;
    this.onchange = onchange;
  }

  /** Takes over from the party's own page. @param {Connection} connection @param {Session} session */
  hold(connection, session) {
    this.connection = connection;
    this.session = session;
    connection.handOver(this.#receive, this.#end);
    // The page may have closed before its snapshot came.
    if (session.party) this.#sitOutOfMatch();
    else if (connection.entered) connection.send({ type: "sync" });
  }

  connect() {
    this.connection ??= new Connection({ type: "join", session: this.code }, this.#receive, this.#end);
  }

  /** Gives the connection, if there is one, back to the party's own page. */
  release() {
    const { connection } = this;
    this.connection = undefined;
    this.#farewell = undefined;
    return connection;
  }

  get isLeaving() {
    return this.#farewell !== undefined;
  }

  hangUp() {
    this.release()?.close();
  }

  /** @param {"leave" | "close"} type */
  quit(type) {
    this.#farewell = type;
    if (this.connection?.entered) this.connection.send({ type });
    else this.connect();
  }

  /** @param {Incoming} message */
  #receive = (message) => {
    if (message.type === "diff") return;
    const statusBefore = this.session.status;
    updateSession(this.session, message);
    if (!this.connection?.entered || !this.session.party) return;
    if (this.#farewell) {
      if (message.type === "snapshot") this.connection.send({ type: this.#farewell });
      return;
    }
    if (this.session.status === "countdown" && statusBefore !== "countdown") sound("go");
    if (noteFor(this.code)?.tab === THIS_TAB) keepNote(noteOf(this.session));
    this.#sitOutOfMatch();
    this.onchange();
  };

  /** A quick match would seat an absent player round after round, and run for nobody. */
  #sitOutOfMatch() {
    if (!this.session.party?.matched || underway(this.session)) return;
    this.connection?.send({ type: "sit", play: false });
    this.hangUp();
  }

  /** @type {(reason: string, cause?: string) => void} */
  #end = (reason, cause = "") => {
    if (!this.#farewell && reason !== "replaced") toast(errorText({ code: reason, message: cause }));
    this.release();
    noteEnding(this.code, reason);
    this.onchange();
  };
}

/** A connection to the party has ended. @param {string} code @param {string} reason */
export function noteEnding(code, reason) {
  const note = noteFor(code);
  if (reason !== "replaced") forgetNote(code);
  // Another device has the seat, and a reload of this tab must not take it back unasked.
  else if (note?.tab === THIS_TAB) keepNote({ ...note, tab: "" });
}
