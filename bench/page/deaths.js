// How many deaths in an arena come in a cell that the screen showed as free one tick before.
// Scripted players run the page's own clock, steering and scenes against the server, through a 150 ms round trip.

import { setTimeout as sleep } from "node:timers/promises";
import { keyOf, shadesAround } from "../../static/assets/games/snake/reach.js";
import { nextScene } from "../../static/assets/games/snake/scene.js";
import {
  followStatus,
  latest,
  newState,
  playDiff,
  showSnapshot,
  steer,
} from "../../static/assets/games/snake/state.js";
import { advance, hitsWall, neighbor, snakeAt } from "../../static/assets/games/snake/world.js";
import { connect } from "../../tests/browser/support/client.js";
import { badNetwork } from "../../tests/browser/support/proxy.js";
import { startServer } from "../../tests/browser/support/server.js";
import { FRAME_MS } from "../../tests/page/snake-network.js";
import { choose, covered, shaded } from "../../tests/page/snake-player.js";
import { report } from "./rig.js";

const NETWORK = { rtt: 150, jitter: 20 };
const ARENAS = 10;
const SEATS = 8;
const SECONDS = 120;
const PING_MS = 2000;
const FRAMES_KEPT = 120;

class Player {
  isOver = false;
  #trips = [];
  #pingedAt = 0;
  /** The recent frames, oldest first, each with the tick whose cell the head was entering. */
  #frames = [];
  #decidedFor = 0;

  /** Everyone in a case has the same `habits`, and adds to one `tally`. */
  constructor(client, habits, tally) {
    this.client = client;
    this.habits = habits;
    this.tally = tally;
    this.session = { seat: null, status: "waiting", placeOf: new Map() };
    const rtt = () => this.#trips.toSorted((a, b) => b - a)[1] ?? NETWORK.rtt;
    this.state = newState({ session: this.session, send: client.send, rtt, speed: () => 1 });
    if (habits.seesShades) this.state.shading = shadesAround;
  }

  frame(now) {
    for (const message of this.client.log.splice(0)) this.#receive(message);
    if (now - this.#pingedAt >= PING_MS) {
      this.#pingedAt = now;
      this.client.send({ type: "ping", id: now });
    }
    if (!this.state.worlds.length) return;
    const elapsed = now - (this.#frames.at(-1)?.now ?? now);
    const scene = nextScene(this.state, { now, elapsed, glides: true });
    this.#frames.push({ now, scene, tick: this.state.seenTick });
    if (this.#frames.length > FRAMES_KEPT) this.#frames.shift();
    if (this.session.status === "running") this.#steer(now, scene);
  }

  #receive(message) {
    const { type, at } = message;
    if (type === "pong") this.#trips = [...this.#trips.slice(-5), at - message.id];
    if (type === "over") this.isOver = true;
    if (type === "diff") {
      this.#count(message);
      playDiff(this.state, message, at);
    }
    if (type === "snapshot" || type === "status") {
      Object.assign(this.session, message);
      if (type === "snapshot") showSnapshot(this.state, message.state, at);
      this.state.followed = this.session.seat;
      followStatus(this.state, at);
    }
  }

  /** One choice for each cell, once the head is halfway into it. */
  #steer(now, scene) {
    const own = scene.figures.find((figure) => figure.own && !figure.fade);
    if (!own || own.offset > 0.5 || this.#decidedFor === this.state.seenTick) return;
    this.#decidedFor = this.state.seenTick;
    const noticed = this.#frames.findLast((frame) => frame.now <= now - this.habits.reactionMs);
    if (noticed) steer(this.state, choose(own, noticed.scene, this.habits.berth));
  }

  /** Compares the step that a diff is about to make with what the screen showed of its cell one tick before. */
  #count(diff) {
    const { tally } = this;
    const { seat } = this.session;
    const world = latest(this.state);
    tally.ms += world.tick_ms;
    const [head] = snakeAt(world, seat).body;
    // In this frame the head is whole in the cell before, and a turn could still be made.
    const before = this.#frames.findLast((frame) => frame.tick < diff.tick);
    if (!head || !before) return;
    const { dir, body } = snakeAt(advance(world, diff), seat);
    const cell = keyOf(neighbor(world, head, dir));
    const showedObstacle = hitsWall(world, head, dir) || covered(before.scene.figures).has(cell);
    const showedShade = shaded(before.scene).has(cell);
    tally.steps++;
    if (showedShade) tally.shadedSteps++;
    if (diff.grew?.includes(seat)) tally.food++;
    if (body.length) return;
    tally.deaths++;
    if (showedObstacle) return;
    if (showedShade) tally.inShade++;
    else tally.inFree++;
  }
}

async function openArena(proxy, habits, tally) {
  const [host, ...guests] = await Promise.all(Array.from({ length: SEATS }, () => connect(proxy)));
  const { session } = await host.ask({ type: "create", game: "snake", mode: "arena", options: { seconds: SECONDS } });
  await Promise.all(guests.map((guest) => guest.ask({ type: "join", session })));
  host.send({ type: "start" });
  return [host, ...guests].map((client) => new Player(client, habits, tally));
}

function figures({ ms, steps, shadedSteps, food, deaths, inFree, inShade }) {
  const percent = (part, whole) => Math.round((1000 * part) / whole) / 10;
  const perMinute = (count) => Math.round((600_000 * count) / ms) / 10;
  return {
    deaths,
    percentShownFree: percent(inFree, deaths),
    percentShownShaded: percent(inShade, deaths),
    percentOfStepsShaded: percent(shadedSteps, steps),
    deathsPerMinute: perMinute(deaths),
    foodPerMinute: perMinute(food),
  };
}

const measure = (habits) => async () => {
  const server = await startServer({ flags: ["--no-limits"] });
  const proxy = await badNetwork(server, NETWORK);
  const tally = { ms: 0, steps: 0, shadedSteps: 0, food: 0, deaths: 0, inFree: 0, inShade: 0 };
  try {
    const arenas = await Promise.all(Array.from({ length: ARENAS }, () => openArena(proxy, habits, tally)));
    const players = arenas.flat();
    const deadline = Date.now() + (SECONDS + 20) * 1000;
    while (Date.now() < deadline && !players.every(({ isOver }) => isOver)) {
      const began = Date.now();
      for (const player of players) player.frame(began);
      await sleep(Math.max(1, began + FRAME_MS - Date.now()));
    }
    return figures(tally);
  } finally {
    proxy.stop();
    await server.stop();
  }
};

await report({
  human: measure({ reactionMs: 200, berth: 1, seesShades: true }),
  humanUnshaded: measure({ reactionMs: 200, berth: 1, seesShades: false }),
  instant: measure({ reactionMs: 0, berth: 1, seesShades: true }),
  instantUnshaded: measure({ reactionMs: 0, berth: 1, seesShades: false }),
  // Shows how much of the gain mere caution would give.
  waryUnshaded: measure({ reactionMs: 200, berth: 4, seesShades: false }),
});
