// What the Snake view knows, and how snapshots, diffs and keys change it. Times are `performance.now()`.

import { Clock } from "./clock.js";
import { Steering } from "./steering.js";
import { advance, snakeAt } from "./world.js";

/** @typedef {import("./world.js").Cell} Cell */
/** @typedef {import("./world.js").Diff} Diff */
/** @typedef {import("./world.js").World} World */
/** @typedef {(state: State, head: Cell) => import("./painter.js").Shade[]} Shading */
/**
 * @typedef {object} State
 * @property {ViewHost} host
 * @property {Clock} clock
 * @property {Steering} steering
 * @property {World[]} worlds The recent ticks, oldest first.
 * @property {Map<number, string>} names Each seat's label.
 * @property {Set<number>} removed The seats that have no place in the round.
 * @property {number | null} followed The seat that the screen is about.
 * @property {number | undefined} leader The seat that someone who is out is watching.
 * @property {(Server.Death & {tick: number})[]} deaths The latest that are worth telling, newest first.
 * @property {Map<number, number>} lengths Each seat's length as drawn, which grows smoothly.
 * @property {Cell | undefined} focus The cell that the camera follows.
 * @property {number} seenTick The tick whose cell the player's head was entering in the last frame.
 * @property {number} spawnedAt When the player's snake appeared.
 * @property {Shading} [shading] Loaded once the player has a rival.
 */

/** Enough for the longest lag at the quickest tick. */
const TICKS_KEPT = 48;
const DEATHS_KEPT = 4;

/** It has no world until the first snapshot. @type {(host: ViewHost) => State} */
export const newState = (host) => ({
  host,
  clock: new Clock(),
  steering: new Steering(),
  worlds: [],
  names: new Map(),
  removed: new Set(),
  followed: null,
  leader: undefined,
  deaths: [],
  lengths: new Map(),
  focus: undefined,
  seenTick: 0,
  spawnedAt: 0,
});

/** @param {State} state */
export const latest = (state) => state.worlds[state.worlds.length - 1];

/** @param {State} state */
export const ownSnake = (state) => snakeAt(latest(state), state.host.session.seat);

/** Milliseconds from one tick to the next on screen. @param {State} state */
export const period = (state) => latest(state).tick_ms / state.host.speed();

/** Whether a snake that dies stays out of the round. @param {World} world */
export const deathIsFinal = (world) => world.respawn_ticks === undefined;

/** @type {(state: State, world: World, now: number) => void} */
export function showSnapshot(state, world, now) {
  const before = state.worlds.at(-1);
  const follows = before && (world.tick === before.tick || world.tick === before.tick + 1);
  if (follows && state.host.session.status === "running") carryOn(state, world, now);
  else startOver(state, world, now);
}

/** A snapshot in mid-play, as when the wall closes, must not disturb the glide. @type {typeof showSnapshot} */
function carryOn(state, world, now) {
  const before = latest(state);
  const moved = world.tick > before.tick;
  for (const snake of world.snakes) {
    const earlier = snakeAt(before, snake.seat);
    snake.behind = moved ? earlier?.body.at(-1) : earlier?.behind;
    snake.remains = earlier?.remains;
  }
  if (moved) addTick(state, world, now);
  else state.worlds[state.worlds.length - 1] = world;
}

/** @type {typeof showSnapshot} */
function startOver(state, world, now) {
  const { clock, steering } = state;
  clock.jump(world.tick);
  clock.set(false, world.tick_ms, now);
  const running = state.host.session.status === "running";
  steering.turns = running ? steering.turns.filter(({ tick }) => tick > world.tick) : [];
  state.worlds = [world];
  state.deaths = state.deaths.filter(({ tick }) => tick <= world.tick);
  state.lengths.clear();
  state.seenTick = world.tick;
  state.spawnedAt = now;
}

/** @type {typeof showSnapshot} */
function addTick(state, world, now) {
  state.worlds.push(world);
  if (state.worlds.length > TICKS_KEPT) state.worlds.shift();
  state.clock.arrived(world.tick, period(state), now);
  state.steering.confirm(world, ownSnake(state));
}

/** @type {(state: State, diff: Diff, now: number) => void} */
export function playDiff(state, diff, now) {
  addTick(state, advance(latest(state), diff), now);
  noteDeaths(state, diff);
  if (diff.spawned?.some(({ seat }) => seat === state.followed)) state.spawnedAt = now;
}

/** Applies a diff with no glide, as a replay does while it seeks. @type {(state: State, diff: Diff) => void} */
export function skipDiff(state, diff) {
  state.worlds = [advance(latest(state), diff)];
  state.clock.jump(diff.tick);
  noteDeaths(state, diff);
}

/** Where the dead come back, only a death that a rival caused is worth telling. @type {typeof skipDiff} */
function noteDeaths(state, { died = [], tick }) {
  for (const death of died) {
    const isTold = state.deaths.some((told) => told.tick === tick && told.seat === death.by && told.cause === "head");
    const matters = death.by !== undefined || deathIsFinal(latest(state));
    if (matters && !(isTold && death.cause === "head")) state.deaths.unshift({ ...death, tick });
  }
  state.deaths.splice(DEATHS_KEPT);
}

/** Starts or stops the clock to match the round's status and speed. @type {(state: State, now: number) => void} */
export function followStatus(state, now) {
  state.clock.set(state.host.session.status === "running", period(state), now);
}

/** Sends a turn, for the tick that the player is looking at. @type {(state: State, dir: Dir) => void} */
export function steer(state, dir) {
  const snake = ownSnake(state);
  if (!snake?.body.length) return;
  const turn = state.steering.turn(snake, dir, Math.max(state.seenTick, latest(state).tick));
  if (turn) state.host.send({ type: "move", ...turn });
}
