// Keeps one socket in one session: says hello, reconnects, measures the round trip and mends gaps.

import { recall, setIdentity } from "../lib/storage.js";
import { reloadIfUpgraded } from "./reload.js";

const BACKOFF_MS = { first: 300, most: 5000 };
/** A socket that has owed an answer for this long is dead, however open it looks. */
const SILENCE_MS = 5000;
/** Spectators may be thousands, so they ping seldom. */
const PING_MS = { realtime: 400, player: 2000, spectator: 10_000 };
const PAUSE_AFTER_MS = 1200;
const RTT_SAMPLES = 12;
const POOR_MS = 300;
const WORTH_RETRYING = ["server_full", "unavailable", "rate_limited"];

export const openSocket = () => new WebSocket(new URL("ws", location.href).href.replace(/^http/, "ws"));

export class Link {
  /** True from a snapshot until the connection drops. */
  entered = false;
  /** Tries since the last snapshot. */
  failures = 0;
  /** Set while the player steers a game that moves by itself. */
  realtime = false;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {number[]} */
  #trips = [];
  #seq = 0;
  #pinged = 0;
  #owedSince = 0;
  #retry = 0;
  /** @type {{answer: string, resolve: () => void, reject: (error: unknown) => void} | undefined} */
  #asked;
  #closed = new AbortController();
  #timer = setInterval(() => this.#beat(), PING_MS.realtime);

  /**
   * @param {Outgoing} entry the message that enters the session
   * @param {(message: Incoming) => void} receive
   * @param {(reason: string, cause?: string) => void} end called once, with an error's code or the reason of `left`
   */
  constructor(entry, receive, end) {
    this.entry = entry;
    this.receive = receive;
    this.end = end;
    const { signal } = this.#closed;
    const wake = () => document.hidden || (this.#socket ? this.#ping() : this.#connect());
    for (const event of ["online", "pageshow", "visibilitychange"]) addEventListener(event, wake, { signal });
    this.#connect();
  }

  /** @type {Send} */
  send = (message) => {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  };

  /** @type {Ask} */
  ask = (message, answer) =>
    new Promise((resolve, reject) => {
      if (!this.entered) return reject(new Error("not connected"));
      this.#asked = { answer, resolve, reject };
      this.send(message);
    });

  /** The second slowest of the recent round trips: one hiccup does not count, and steady jitter does. */
  rtt = () => [...this.#trips].sort((a, b) => b - a)[this.#trips.length > 2 ? 1 : 0] ?? 0;

  /** @returns {"good" | "poor" | "reconnecting"} */
  get health() {
    if (!this.entered) return "reconnecting";
    const waiting = this.#owedSince && performance.now() - this.#owedSince;
    // The first round trips include the page's own loading.
    const slow = this.#trips.length > 2 && this.rtt() > POOR_MS;
    return slow || waiting > 3 * POOR_MS ? "poor" : "good";
  }

  close() {
    this.#closed.abort();
    clearInterval(this.#timer);
    this.#hangUp();
  }

  #hangUp() {
    clearTimeout(this.#retry);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = undefined;
    this.#asked?.reject(new Error("the connection dropped"));
    this.#asked = undefined;
    this.entered = false;
    this.#owedSince = 0;
  }

  #connect() {
    this.#hangUp();
    this.#socket = openSocket();
    this.#owedSince = performance.now();
    this.#socket.onopen = () => {
      this.send({ type: "hello", token: recall("token") ?? undefined });
      this.send(this.entry);
      this.#ping();
    };
    this.#socket.onmessage = ({ data }) => this.#handle(JSON.parse(data));
    this.#socket.onclose = () => this.#reconnect();
  }

  /** The jitter keeps a whole party from knocking at once after a restart. */
  #reconnect() {
    this.#hangUp();
    const wait = Math.min(BACKOFF_MS.first * 1.6 ** this.failures++, BACKOFF_MS.most);
    this.#retry = setTimeout(() => this.#connect(), wait * (0.5 + Math.random() / 2));
  }

  #beat() {
    const now = performance.now();
    const role = this.entry.type === "watch" ? "spectator" : "player";
    if (this.#owedSince && now - this.#owedSince > SILENCE_MS) this.#reconnect();
    else if (this.entered && (this.realtime || now - this.#pinged > PING_MS[role])) this.#ping();
  }

  #ping() {
    this.#pinged = performance.now();
    this.#owedSince ||= this.#pinged;
    const pause_after_ms = this.realtime && !document.hidden ? PAUSE_AFTER_MS : undefined;
    this.send({ type: "ping", id: Math.round(this.#pinged), pause_after_ms });
  }

  /** @param {Incoming} message */
  #handle(message) {
    this.#owedSince = 0;
    if (message.type === this.#asked?.answer) {
      this.#asked.resolve();
      this.#asked = undefined;
    }
    if (message.type === "error" && this.#asked) {
      this.#asked.reject(message);
      this.#asked = undefined;
    } else if (message.type === "pong") {
      this.#trips = [...this.#trips.slice(1 - RTT_SAMPLES), Math.max(0, performance.now() - message.id)];
    } else if (message.type === "welcome") {
      setIdentity(message);
      reloadIfUpgraded(message.build);
    } else if (message.type === "left") {
      this.close();
      this.end(message.reason);
    } else if (message.type === "error" && !this.entered) {
      this.#refused(message);
    } else if (this.#inOrder(message)) {
      this.receive(message);
    }
  }

  /** @param {Incoming & {type: "error"}} error */
  #refused(error) {
    if (error.code === "bad_token") {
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

  /** After a gap, asks once for a snapshot and passes nothing on until it comes. @param {Incoming} message */
  #inOrder(message) {
    if (message.type === "snapshot") {
      if (!this.entered || Number.isNaN(this.#seq)) this.receive({ type: "lost" });
      this.entry = { type: this.entry.type === "watch" ? "watch" : "join", session: message.session };
      this.entered = true;
      this.failures = 0;
      this.#seq = message.seq ?? 0;
      return true;
    }
    if (message.seq === undefined || message.seq === ++this.#seq) return this.entered;
    if (!Number.isNaN(this.#seq)) this.send({ type: "sync" });
    this.#seq = Number.NaN;
    return false;
  }
}
