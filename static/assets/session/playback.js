// Plays a stored round's messages into a stage, at any speed and from any step. The replay page and the TV share it.

import { loadGame } from "../lib/catalog.js";
import { getReplay } from "../net/replays.js";
import { Stage } from "./stage.js";

/** @typedef {Incoming & {ms: number}} Recorded */

/** Nobody wants to watch a player think for an hour, and nobody can follow a bot at full speed. */
const WAIT_MS = { longest: 1500, shortestTurn: 100 };
/** A tab that was hidden carries on from where it was. */
const LONGEST_FRAME_MS = 250;

/** Its stage has a view, and waits for the first `jump`. @type {(id: string, signal: AbortSignal) => Promise<Playback>} */
export async function loadPlayback(id, signal) {
  const { messages } = /** @type {{messages: Recorded[]}} */ (await getReplay(id));
  const { game, players } = /** @type {Snapshot} */ (messages[0]);
  const { realtime } = await loadGame(game);
  const shortestWait = realtime || players.length > 1 ? 0 : WAIT_MS.shortestTurn;
  const playback = new Playback(messages, shortestWait, signal);
  if (signal.aborted) return playback;
  await new Promise((shown) => {
    signal.addEventListener("abort", shown);
    playback.stage.onchange = () => shown(undefined);
    playback.stage.show(messages[0]);
  });
  return playback;
}

export class Playback {
  /** How many diffs have been played. */
  position = 0;
  playing = false;
  speed = 1;
  /** Called after the position changes, or play starts or stops. */
  onchange = () => {};

  #messages;
  #over;
  /** Where each diff is among the messages. */
  #steps;
  #shortestWait;
  /** How many messages the stage has been given. */
  #fed = 0;
  /** Time played since the last step. */
  #ms = 0;
  #frame = 0;
  #framedAt = 0;

  /** @param {Recorded[]} messages @param {number} shortestWait @param {AbortSignal} signal */
  constructor(messages, shortestWait, signal) {
    // The viewer, not the recording, says whether the round is running.
    this.#messages = messages.filter(({ type }) => type !== "status" && type !== "over");
    this.#over = messages.find(({ type }) => type === "over");
    this.#steps = this.#messages.flatMap(({ type }, index) => (type === "diff" ? [index] : []));
    this.#shortestWait = shortestWait;
    this.stage = new Stage(signal, { speed: () => this.speed });
    signal.addEventListener("abort", () => cancelAnimationFrame(this.#frame));
  }

  /** The position at the end. */
  get last() {
    return this.#steps.length;
  }

  get results() {
    return this.#over?.type === "over" ? this.#over.results : [];
  }

  /** Whether the player with this id has a seat at any time. @param {string | undefined} id */
  includes(id) {
    return this.#messages.some((message) => "players" in message && message.players.some((player) => player.id === id));
  }

  /** Every death in the round, in order. @returns {(DeathLine & {position: number})[]} */
  deaths() {
    const deaths = [];
    /** @type {Player[]} */
    let players = [];
    let position = 0;
    for (const message of this.#messages) {
      if ("players" in message) players = message.players;
      if (message.type !== "diff") continue;
      position++;
      for (const death of this.stage.view?.deaths?.(message, players) ?? []) {
        const isRemoved = players.some(({ seat, removed }) => seat === death.seat && removed);
        if (!isRemoved) deaths.push({ ...death, position });
      }
    }
    return deaths;
  }

  /** The round's clock at a position, in milliseconds. @param {number} position */
  timeAt(position) {
    return this.#messages[this.#steps[position - 1] ?? 0].ms;
  }

  /** The position from which the rest takes this long at normal speed. @param {number} ms */
  positionBeforeEnd(ms) {
    let position = this.last;
    let rest = ms;
    while (position > 0 && rest > 0) {
      position--;
      rest -= this.#waitAfter(position);
    }
    return position;
  }

  /** Goes to a position and stops there. @param {number} position */
  jump(position) {
    this.#seek(position, "paused", position !== this.position + 1);
    this.#ms = 0;
    this.setPlaying(false);
  }

  /** Plays or pauses. At the end, it plays from the start. */
  toggle = () => {
    if (this.position === this.last) this.jump(0);
    this.setPlaying(!this.playing);
  };

  /** Plays from here, and resolves at the end or when the stage closes. It takes over `onchange`. */
  playToEnd() {
    return new Promise((ended) => {
      this.stage.signal.addEventListener("abort", ended);
      this.onchange = () => this.playing || ended(undefined);
      this.setPlaying(true);
    });
  }

  /** Left is one step back and right one forward. Says whether `dir` is either. @param {Dir} dir */
  step = (dir) => {
    if (dir !== "left" && dir !== "right") return false;
    this.jump(this.position + (dir === "left" ? -1 : 1));
    return true;
  };

  /** @param {boolean} play */
  setPlaying(play) {
    const atEnd = this.position === this.last;
    this.playing = play && !atEnd;
    cancelAnimationFrame(this.#frame);
    this.#framedAt = performance.now();
    if (this.playing) this.#frame = requestAnimationFrame(() => this.#advance());
    if (atEnd && this.#over) this.stage.show(this.#over);
    else this.stage.show({ type: "status", seq: 0, status: this.playing ? "running" : "paused" });
    this.onchange();
  }

  /** @param {number} position */
  #waitAfter(position) {
    const gap = this.timeAt(position + 1) - this.timeAt(position);
    return Math.max(this.#shortestWait, Math.min(gap, WAIT_MS.longest));
  }

  #advance() {
    const now = performance.now();
    this.#ms += Math.min(now - this.#framedAt, LONGEST_FRAME_MS) * this.speed;
    this.#framedAt = now;
    while (this.position < this.last && this.#ms >= this.#waitAfter(this.position)) {
      this.#ms -= this.#waitAfter(this.position);
      this.#seek(this.position + 1, "running", false);
    }
    if (this.position === this.last) return this.setPlaying(false);
    this.#frame = requestAnimationFrame(() => this.#advance());
    this.onchange();
  }

  /** @type {(position: number, status: Status, instant: boolean) => void} */
  #seek(position, status, instant) {
    const messages = this.#messages;
    const target = Math.max(0, Math.min(position, this.last));
    const end = this.#steps[target] ?? messages.length;
    if (end < this.#fed) this.#fed = messages.slice(0, end).findLastIndex(({ type }) => type === "snapshot");
    for (const message of messages.slice(this.#fed, end)) {
      const shown = message.type === "snapshot" ? { ...message, status, remaining_ms: undefined } : message;
      this.stage.show(shown, instant);
    }
    this.#fed = end;
    this.position = target;
  }
}
