// Keeps one socket in one session: says hello, reconnects, measures the round trip and mends gaps.

import { recall, setIdentity } from "../lib/storage.js";
import { reloadIfUpgraded } from "./reload.js";

const BACKOFF_MS = { first: 300, most: 5000 };
/** A socket that has owed an answer for this long is dead, however open it looks. */
const SILENCE_MS = 5000;
const CHECK_MS = 400;
/**
 * Ticks show that a connection lives, so whoever steers by them pings seldom. Spectators may be thousands, and so may
 * voters and those in line.
 */
const PING_MS = { realtime: 4000, player: 2000, spectator: 10_000 };
/** The server pauses a solo snake whose page has said nothing for this long. */
const PAUSE_AFTER_MS = 1200;
/** So a page that has had nothing to say for this long sends a pulse. */
const PULSE_MS = 600;
const RTT_SAMPLES = { enough: 3, most: 6 };
const POOR_MS = 300;
const CLOSED_AS_ERASED = 4410;
/** A move may be refused at any moment, so these are never the answer to `ask`. @type {Server.ErrorCode[]} */
const REFUSALS_OF_MOVES = ["not_running", "not_seated"];
const WORTH_RETRYING = ["server_full", "unavailable", "rate_limited"];

export const openSocket = () => new WebSocket(new URL("ws", location.href).href.replace(/^http/, "ws"));

export class Connection {
  /** True from a snapshot until the socket drops. */
  entered = false;
  /** Tries since the last snapshot. */
  failures = 0;
  /** Set while the player steers a game that moves by itself. */
  realtime = false;
  /** @type {WebSocket | undefined} */
  #socket;
  /** The recent round trips, in milliseconds. @type {number[]} */
  #trips = [];
  #lastSeq = 0;
  /** True from a gap in `seq` until the snapshot that mends it. */
  #inGap = false;
  #pingedAt = 0;
  #heardAt = 0;
  #solo = false;
  /** The last ping promised that something would be sent all the time. */
  #promised = false;
  /** True for a voter, and for someone in line. */
  #unseated = false;
  /** Since when the server has owed an answer, if it does. @type {number | undefined} */
  #waitingSince;
  /** The oldest first. @type {{answer: string, resolve: () => void, reject: (error: unknown) => void}[]} */
  #asked = [];
  #closed = new AbortController();
  #retryTimer = 0;
  #pulseTimer = 0;
  #pingTimer = setInterval(() => this.#keepAlive(), CHECK_MS);

  /**
   * @param {Entry} entry
   * @param {(message: Incoming) => void} receive
   * @param {(reason: string, cause?: string) => void} end called once, with an error's code or the reason of `left`
   */
  constructor(entry, receive, end) {
    /** @type {Entry} */
    this.entry = entry;
    this.receive = receive;
    this.end = end;
    for (const event of ["online", "pageshow", "visibilitychange"]) {
      addEventListener(event, () => this.#wake(), { signal: this.#closed.signal });
    }
    this.#connect();
  }

  /** @type {Send} */
  send = (message) => {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#socket.send(JSON.stringify(message));
    clearTimeout(this.#pulseTimer);
    if (this.#promised) this.#pulseTimer = setTimeout(this.send, PULSE_MS, { type: "pulse" });
  };

  /** @type {Ask} */
  ask = (message, answer) =>
    new Promise((resolve, reject) => {
      if (!this.entered) return reject(new Error("not connected"));
      this.#asked.push({ answer, resolve, reject });
      this.send(message);
    });

  /** The second slowest of the recent round trips: one hiccup does not count, and steady jitter does. */
  rtt = () => {
    const [slowest = 0, second] = [...this.#trips].sort((a, b) => b - a);
    return this.#knowsRtt ? second : slowest;
  };

  /** The session's code, or "" until one that is being created has it. */
  get session() {
    return "session" in this.entry ? this.entry.session : "";
  }

  /** @returns {"good" | "poor" | "reconnecting"} */
  get health() {
    if (!this.entered) return "reconnecting";
    const slow = this.#knowsRtt && this.rtt() > POOR_MS;
    return slow || this.#silence() > 3 * POOR_MS ? "poor" : "good";
  }

  /** Gives the open connection to another part of the page. @param {this["receive"]} receive @param {this["end"]} end */
  handOver(receive, end) {
    this.receive = receive;
    this.end = end;
    this.realtime = false;
  }

  close() {
    this.#closed.abort();
    clearInterval(this.#pingTimer);
    this.#hangUp();
  }

  /** The first round trips include the page's own loading. */
  get #knowsRtt() {
    return this.#trips.length >= RTT_SAMPLES.enough;
  }

  get #wantsPause() {
    return this.realtime && this.#solo && !document.hidden;
  }

  /** For how long the server has owed an answer. */
  #silence() {
    return this.#waitingSince === undefined ? 0 : performance.now() - this.#waitingSince;
  }

  /** The tab or the network is back, so this does not wait for a timer. */
  #wake() {
    if (document.hidden) return;
    if (this.#socket) this.#ping();
    else this.#connect();
  }

  #hangUp() {
    clearTimeout(this.#retryTimer);
    clearTimeout(this.#pulseTimer);
    if (this.#socket) {
      this.#socket.onopen = null;
      this.#socket.onmessage = null;
      this.#socket.onclose = null;
      this.#socket.close();
      this.#socket = undefined;
    }
    for (const { reject } of this.#asked) reject(new Error("the connection dropped"));
    this.#asked = [];
    this.entered = false;
    this.#waitingSince = undefined;
    this.#trips = [];
  }

  #connect() {
    this.#hangUp();
    this.#socket = openSocket();
    this.#waitingSince = performance.now();
    this.#socket.onopen = () => {
      this.send({ type: "hello", token: recall("token") ?? undefined });
      this.send(this.entry);
      this.#ping();
    };
    this.#socket.onmessage = ({ data }) => this.#handle(JSON.parse(data));
    this.#socket.onclose = ({ code }) => {
      if (code !== CLOSED_AS_ERASED) return this.#reconnect();
      this.close();
      this.end("erased");
    };
  }

  #reconnect() {
    this.#hangUp();
    const wait = Math.min(BACKOFF_MS.first * 1.6 ** this.failures, BACKOFF_MS.most);
    this.failures++;
    // The jitter keeps a whole party from reconnecting at once after a restart.
    const jitter = 0.5 + Math.random() / 2;
    this.#retryTimer = setTimeout(() => this.#connect(), wait * jitter);
  }

  #keepAlive() {
    if (this.#silence() > SILENCE_MS) this.#reconnect();
    else if (this.entered && this.#pingIsDue()) this.#ping();
  }

  #pingIsDue() {
    const now = performance.now();
    const sincePing = now - this.#pingedAt;
    if (this.#promised !== this.#wantsPause) return true;
    if (this.realtime) return !this.#knowsRtt || now - this.#heardAt > CHECK_MS || sincePing > PING_MS.realtime;
    return sincePing > (this.entry.type === "watch" || this.#unseated ? PING_MS.spectator : PING_MS.player);
  }

  /** A ping's id is the time at which it was sent. */
  #ping() {
    this.#pingedAt = performance.now();
    this.#waitingSince ??= this.#pingedAt;
    this.#promised = this.#wantsPause;
    const pause_after_ms = this.#promised ? PAUSE_AFTER_MS : undefined;
    this.send({ type: "ping", id: Math.round(this.#pingedAt), pause_after_ms });
  }

  /** @param {Server.ServerMessage} message */
  #handle(message) {
    this.#heardAt = performance.now();
    this.#waitingSince = undefined;
    for (const { answer, resolve } of this.#asked) {
      if (answer === message.type) resolve();
    }
    this.#asked = this.#asked.filter(({ answer }) => answer !== message.type);
    switch (message.type) {
      case "pong":
        return this.#addTrip(performance.now() - Number(message.id));
      case "welcome":
        setIdentity(message);
        return reloadIfUpgraded(message.build);
      case "left":
        this.close();
        return this.end(message.reason);
      case "error":
        return this.#handleError(message);
      case "line":
        this.#unseated = true;
        return this.#passOnInOrder(message);
      case "snapshot":
        return this.#handleSnapshot(message);
      default:
        return this.#passOnInOrder(message);
    }
  }

  /** @param {number} ms */
  #addTrip(ms) {
    this.#trips.push(Math.max(0, ms));
    if (this.#trips.length > RTT_SAMPLES.most) this.#trips.shift();
  }

  /** @param {Server.Error & {type: "error"}} error */
  #handleError(error) {
    if (this.#asked.length > 0 && !REFUSALS_OF_MOVES.includes(error.code)) {
      this.#asked.shift()?.reject(error);
    } else if (this.entered) {
      this.receive(error);
    } else if (error.code === "bad_token") {
      setIdentity(null);
      this.#reconnect();
    } else if (WORTH_RETRYING.includes(error.code)) {
      this.#reconnect();
      this.receive(error);
    } else {
      this.close();
      this.end(error.code, error.message);
    }
  }

  /** @param {Snapshot & {type: "snapshot"}} snapshot */
  #handleSnapshot(snapshot) {
    if (!this.entered || this.#inGap) this.receive({ type: "moves_unanswered" });
    // However the session was entered, a new socket comes back to it by its code.
    const session = snapshot.session ?? this.session;
    this.entry = this.entry.type === "watch" ? { type: "watch", session } : { type: "join", session };
    this.entered = true;
    this.failures = 0;
    this.#inGap = false;
    this.#lastSeq = snapshot.seq;
    this.#solo = !!snapshot.party?.solo;
    if (snapshot.seat !== null) this.#unseated = false;
    if (snapshot.team !== undefined) this.#unseated = true;
    this.receive(snapshot);
  }

  /** At a gap in `seq`, asks for a snapshot and drops numbered messages until it comes. @param {Incoming} message */
  #passOnInOrder(message) {
    if ("seq" in message) {
      if (this.#inGap) return;
      if (message.seq !== this.#lastSeq + 1) {
        this.#inGap = true;
        this.send({ type: "sync" });
        return;
      }
      this.#lastSeq = message.seq;
    }
    if (this.entered) this.receive(message);
    // Either may bring a name that the player took on another device.
    if (message.type === "players") dispatchEvent(new CustomEvent("people", { detail: message.players }));
    if (message.type === "party") dispatchEvent(new CustomEvent("people", { detail: message.party.bench }));
  }
}
