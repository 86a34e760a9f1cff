// The projector view: one session, or whatever is most worth watching on the server. It has no controls.

import { wakeLock } from "../lib/awake.js";
import { every, fill } from "../lib/dom.js";
import { loaded, useStyles } from "../lib/load.js";
import { errorText, message } from "../lib/ui.js";
import { getSessions } from "../net/http.js";
import { choose } from "../tv/choose.js";
import { Interval } from "../tv/interval.js";
import { Live, showAway } from "../tv/live.js";

useStyles("css/party.css", "css/tv.css");

const POLL_MS = 2000;
/** A server that has not answered for this long is said to be away. */
const AWAY_MS = 5000;
const CANDIDATES = 20;

/** @type {Page} */
export async function open(main, [, code, replay], signal) {
  const stayAwake = wakeLock(signal);
  stayAwake(true);
  if (code?.toLowerCase() === "replay") return (await loaded(import("../replay/final.js"))).open(main, replay, signal);
  if (code) return showOne(main, code, signal);
  const channel = new Channel(main, signal);
  every(POLL_MS, signal, () => channel.poll());
  await channel.poll();
}

/** @type {(main: HTMLElement, code: string, signal: AbortSignal) => void} */
function showOne(main, code, signal) {
  const live = new Live(main, code, (reason, cause) => {
    fill(main, message(errorText({ code: reason, message: cause }), ""));
  });
  signal.addEventListener("abort", () => live.stop());
}

/** Switches between the public sessions, the interval and the notice that the server is away. */
class Channel {
  /** @type {Live | Interval | undefined} */
  #current;
  /** Since when the server has owed an answer, if it does. @type {number | undefined} */
  #waitingSince;

  /** @param {HTMLElement} main @param {AbortSignal} signal */
  constructor(main, signal) {
    this.main = main;
    this.signal = signal;
    signal.addEventListener("abort", () => this.#stop());
  }

  async poll() {
    // This is checked first, since a dead network may leave a request hanging and never fail it.
    this.#waitingSince ??= performance.now();
    if (performance.now() - this.#waitingSince > AWAY_MS) {
      this.#stop();
      showAway(this.main);
    }
    const sessions = await getSessions(CANDIDATES).catch(() => null);
    if (!sessions || this.signal.aborted) return;
    this.#waitingSince = undefined;
    const live = this.#current instanceof Live ? this.#current : undefined;
    const code = choose(sessions, live?.showing);
    if (this.#current && code === live?.code) return;
    this.#stop();
    this.#current = code ? new Live(this.main, code, () => this.#stop()) : new Interval(this.main);
  }

  #stop() {
    this.#current?.stop();
    this.#current = undefined;
  }
}
