// Works out one frame of Snake: the player a little ahead of the latest tick, and the rest a little behind it.

import { ARRIVED } from "./clock.js";
import { deathIsFinal, latest, ownSnake, period } from "./state.js";
import { headOf, same, snakeAt } from "./world.js";

/** @typedef {import("./figure.js").Figure} Figure */
/** @typedef {import("./painter.js").Scene} Scene */
/** @typedef {import("./state.js").State} State */
/** @typedef {import("./world.js").Snake} Snake */
/** `elapsed` is the time since the last frame. @typedef {{now: number, elapsed: number, glides: boolean}} Frame */

const FADE_TICKS = 6;
/** In a replay a removed player's snake is a nameless shadow, or others would crash into nothing. */
const REMOVED_FADE = 0.8;
/** When a tick is longer than `tick`, a watched snake takes only `step` to move, and then rests where it really is. */
const SLOW_MS = { tick: 400, step: 200 };
const BEACON_MS = 1500;
/** How long before the wall closes the player is warned. */
export const WARNING_MS = 2500;

/** Moves the view on by one frame, and returns what to paint. @type {(state: State, frame: Frame) => Scene} */
export function nextScene(state, frame) {
  const { clock, host, names } = state;
  clock.advance(frame.now, frame.elapsed, host.rtt());
  const world = latest(state);
  const past = state.worlds.findLast(({ tick }) => tick <= clock.behind) ?? state.worlds[0];
  const position = hurried(clock.behind, period(state));

  /** @type {Figure[]} */
  const figures = [];
  for (const snake of past.snakes) {
    const figure = snake.seat !== host.session.seat && figureOf(state, snake, position, frame);
    if (figure) figures.push(figure);
  }
  const own = ownFigure(state, frame);
  if (own) figures.push(own);
  aimCamera(state, figures);

  const isAlive = !!own && !own.fade;
  const isMoving = isAlive && host.session.status === "running";
  const { food } = ownSnake(state) ? world : past;
  return {
    world,
    figures,
    names,
    food: food.filter((cell) => !hasSwallowed(own, cell)),
    focus: state.focus,
    shades: isMoving && state.shading ? state.shading(state, own.path[0]) : [],
    steering: isAlive,
    beacon: beacon(state, frame.now),
    warning: world.closes_at != null && (world.closes_at - world.tick) * world.tick_ms < WARNING_MS,
  };
}

/** @type {(state: State, snake: Snake, position: number, frame: Frame) => Figure | undefined} */
function figureOf(state, snake, position, frame) {
  const { seat, body, behind, remains } = snake;
  const common = { seat, facing: snake.dir, own: seat === state.followed };
  const isRemoved = state.removed.has(seat);
  if (!body.length) {
    if (!remains || isRemoved) return undefined;
    const fade = Math.max(0.3, (position - remains.tick) / FADE_TICKS);
    return fade < 1 ? { ...common, path: remains.body, offset: 0, length: remains.body.length, fade } : undefined;
  }
  const grown = (state.lengths.get(seat) ?? 0) + frame.elapsed / period(state);
  // A snake that has just appeared is shown whole.
  const length = body.length - grown > 2 ? body.length : Math.min(body.length, grown);
  state.lengths.set(seat, length);
  const fade = isRemoved ? REMOVED_FADE : 0;
  if (!behind) return { ...common, path: body, offset: 0, length, fade };
  return { ...common, path: [...body, behind], offset: glide(position, frame), length, fade };
}

/** @type {(position: number, period: number) => number} */
function hurried(position, period) {
  if (period <= SLOW_MS.tick) return position;
  return Math.floor(position) + Math.min(ARRIVED, ((position % 1) * period) / SLOW_MS.step);
}

/** How much of a cell the head has still to cover. @type {(position: number, frame: Frame) => number} */
const glide = (position, frame) => (frame.glides ? 1 - (position % 1) : 0);

/** The player's snake, carried on from the latest tick. @type {(state: State, frame: Frame) => Figure | undefined} */
function ownFigure(state, frame) {
  const snake = ownSnake(state);
  if (!snake) return undefined;
  const world = latest(state);
  const position = Math.max(state.clock.ahead, world.tick);
  const figure = figureOf(state, snake, position, frame);
  if (!figure || !snake.body.length) return figure;

  const { cells, facing, stopped } = state.steering.reckon(world, snake, Math.floor(position));
  state.seenTick = world.tick + cells.length;
  figure.path = [...cells, ...figure.path];
  figure.facing = facing;
  if (stopped) figure.offset = 0;
  else if (cells.length) figure.offset = glide(position, frame);
  return figure;
}

/**
 * A solo round and a spectator get the whole board. Someone about to respawn keeps their view, and someone who is out
 * for good goes on to watch a leader.
 * @type {(state: State, figures: Figure[]) => void}
 */
function aimCamera(state, figures) {
  if (state.followed === null || state.host.session.placeOf.size === 0) {
    state.focus = undefined;
    return;
  }
  // A pause would hold a fallen snake half faded, and the camera with it.
  const isPaused = state.host.session.status === "paused";
  let target = figures.find(({ own, fade }) => own && !(fade && isPaused));
  if (!target && deathIsFinal(latest(state))) {
    chooseLeader(state);
    target = figures.find(({ seat }) => seat === state.leader);
  }
  if (target) state.focus = headOf(target);
}

/** A leader is kept while it lives, or the camera would jump at each change of place. @param {State} state */
function chooseLeader(state) {
  const world = latest(state);
  if (snakeAt(world, state.leader ?? null)?.body.length) return;
  const { placeOf } = state.host.session;
  state.leader = world.snakes.find(({ seat, body }) => body.length > 0 && placeOf.get(seat) === 1)?.seat;
}

/** @type {(own: Figure | undefined, food: import("./world.js").Cell) => boolean} */
function hasSwallowed(own, food) {
  if (!own || own.fade) return false;
  // The head takes its cell once it is halfway in.
  const covered = own.path.slice(own.offset > 0.5 ? 1 : 0, own.length);
  return covered.some((cell) => same(cell, food));
}

/**
 * Points out the player's snake among others, until just after it moves.
 * @type {(state: State, now: number) => number}
 */
function beacon(state, now) {
  const { status } = state.host.session;
  if (status !== "running") state.spawnedAt = now;
  if (state.names.size < 2 || status === "over") return 0;
  return 1 - (now - state.spawnedAt) / BEACON_MS;
}
