// A Snake round in fake time: the view's real state, clock and steering, a model of the server, and a bad network.

import { nextScene } from "../../static/assets/games/snake/scene.js";
import { followStatus, newState, playDiff, showSnapshot, steer } from "../../static/assets/games/snake/state.js";
import { neighbor } from "../../static/assets/games/snake/world.js";

export const FRAME_MS = 16;

/** The same numbers in [0, 1) for the same seed. */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** One direction of a socket. It keeps the order, and with `bunch` lets messages through only that often. */
class Pipe {
  #queue = [];

  constructor(delay, bunch) {
    this.delay = delay;
    this.bunch = bunch;
  }

  send(now, message) {
    const due = now + this.delay();
    this.#queue.push({ message, due: Math.ceil(due / this.bunch) * this.bunch });
  }

  receive(now) {
    const messages = [];
    while (this.#queue[0]?.due <= now) messages.push(this.#queue.shift().message);
    return messages;
  }
}

/** One snake on a board that wraps. As on the real server, a tick plays one turn, and none before its own tick. */
export class Round {
  now = 0;
  /** While this is set, the page receives nothing. */
  frozen = false;
  /** The cell in which the server made each turn. */
  corners = [];
  /** The clock's positions in each frame. */
  frames = [];
  #turns = [];
  #tick = 0;
  #head = [2, 0];
  #dir = "right";

  /** Each way takes half of `rtt`, give or take half of `jitter`. A `rival` goes straight on, and nobody dies. */
  constructor({ tick_ms = 150, rtt = 0, jitter = 0, bunch = 1, seed = 1, rival } = {}) {
    const random = seededRandom(seed);
    const delay = () => rtt / 2 + (random() - 0.5) * jitter;
    this.toServer = new Pipe(delay, 1);
    this.toPage = new Pipe(delay, bunch);
    this.board = { width: 200, height: 200, wrap: true, tick_ms };
    this.state = newState({
      session: { seat: 0, status: "running", placeOf: new Map() },
      send: (move) => this.toServer.send(this.now, move),
      // The page reports nearly the slowest of its recent round trips, whose answers are bunched like the ticks.
      rtt: () => rtt + jitter / 2 + 0.9 * this.toPage.bunch,
      speed: () => 1,
    });
    const snake = { seat: 0, dir: "right", score: 0, body: [2, 1, 0].map((x) => [x, 0]) };
    this.rival = rival;
    showSnapshot(this.state, { ...this.board, tick: 0, food: [], snakes: rival ? [snake, rival] : [snake] }, 0);
    followStatus(this.state, 0);
  }

  run(ms) {
    for (let step = 0; step < ms; step++) {
      this.now++;
      this.#turns.push(...this.toServer.receive(this.now));
      if (this.now % this.board.tick_ms === 0) this.#playTick();
      const diffs = this.frozen ? [] : this.toPage.receive(this.now);
      for (const diff of diffs) playDiff(this.state, diff, this.now);
      if (this.now % FRAME_MS === 0) this.#drawFrame();
    }
  }

  /** Presses a key, and returns the cell that the head was drawn entering. */
  press(dir) {
    steer(this.state, dir);
    return this.figure.path[0];
  }

  #playTick() {
    this.#tick++;
    if (this.#turns[0]?.tick <= this.#tick) {
      this.#dir = this.#turns.shift().dir;
      this.corners.push(this.#head);
    }
    this.#head = neighbor(this.board, this.#head, this.#dir);
    const steps = this.#dir[0] + (this.rival?.dir[0] ?? "");
    this.toPage.send(this.now, { tick: this.#tick, steps: steps.toUpperCase() });
  }

  #drawFrame() {
    const { clock, worlds } = this.state;
    this.scene = nextScene(this.state, { now: this.now, elapsed: FRAME_MS, glides: true });
    this.figure = this.scene.figures.at(-1);
    this.frames.push({ ahead: clock.ahead, behind: clock.behind, received: worlds.at(-1).tick });
  }
}
