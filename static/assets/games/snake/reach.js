// Where nearby rivals may be by the time that the player gets there. Only a round with rivals loads this.
// Rivals are drawn in the past and the player in the future, so the cells ahead of a rival only look free.

import { latest } from "./state.js";
import { hitsWall, neighbor, VECTORS } from "./world.js";

/** @typedef {import("./world.js").Cell} Cell */
/** @typedef {import("./world.js").World} World */
/** @typedef {import("./painter.js").Shade} Shade */
/** One way that a rival may go, and how likely it is. @typedef {{cell: Cell, dir: Dir, chance: number}} Step */

const DIRS = /** @type {Dir[]} */ (Object.keys(VECTORS));
/** Going straight on is taken to be this many times as likely as each turn. */
const STRAIGHT_ODDS = 3;
/** Shading every cell that a rival could reach would hide the ones that matter. */
const LEAST_CHANCE = 0.03;
const MOST_STEPS = 5;

/** A cell as a key for a set or a map. @param {Cell} cell */
export const keyOf = ([x, y]) => x * 256 + y;

/** The cells to shade for a player whose head is in `head`. @type {import("./state.js").Shading} */
export function shadesAround(state, head) {
  const world = latest(state);
  // Beyond the lead: one tick to enter the next cell, and one for a person to react.
  const steps = Math.min(Math.ceil(state.clock.lead) + 2, MOST_STEPS);
  const ticksUndrawn = world.tick - Math.floor(state.clock.behind);
  // A tail moves on, so it stops nobody.
  const bodies = new Set(world.snakes.flatMap(({ body }) => body.slice(0, -1).map(keyOf)));
  /** @type {Map<number, Shade>} */
  const shades = new Map();
  /** @type {(seat: number, cell: Cell, chance: number) => void} */
  const shade = (seat, cell, chance) => {
    const before = shades.get(keyOf(cell))?.strength ?? 0;
    shades.set(keyOf(cell), { seat, cell, strength: Math.min(1, before + chance) });
  };

  for (const { seat, body, dir } of world.snakes) {
    if (seat === state.host.session.seat || !body.length) continue;
    if (stepsBetween(world, body[0], head) > 2 * steps) continue;
    for (const cell of body.slice(0, ticksUndrawn + 1)) shade(seat, cell, 1);
    let ways = [{ cell: body[0], dir, chance: 1 }];
    for (let step = 0; step < steps; step++) {
      ways = ways.flatMap((way) => likelySteps(world, bodies, way));
      for (const { cell, chance } of ways) shade(seat, cell, chance);
    }
  }
  return [...shades.values()];
}

/** Shares the chance of a step among those that can follow it. @type {(world: World, bodies: Set<number>, from: Step) => Step[]} */
function likelySteps(world, bodies, from) {
  const open = [];
  let allOdds = 0;
  for (const dir of DIRS) {
    const cell = neighbor(world, from.cell, dir);
    if (isReverse(dir, from.dir) || hitsWall(world, from.cell, dir) || bodies.has(keyOf(cell))) continue;
    const odds = dir === from.dir ? STRAIGHT_ODDS : 1;
    open.push({ cell, dir, odds });
    allOdds += odds;
  }
  const steps = open.map(({ cell, dir, odds }) => ({ cell, dir, chance: (from.chance * odds) / allOdds }));
  return steps.filter(({ chance }) => chance >= LEAST_CHANCE);
}

/** @type {(a: Dir, b: Dir) => boolean} */
export const isReverse = (a, b) => VECTORS[a][0] === -VECTORS[b][0] && VECTORS[a][1] === -VECTORS[b][1];

/** @type {(world: World, a: Cell, b: Cell) => number} */
export function stepsBetween({ width, height, wrap }, a, b) {
  const across = Math.abs(a[0] - b[0]);
  const down = Math.abs(a[1] - b[1]);
  return wrap ? Math.min(across, width - across) + Math.min(down, height - down) : across + down;
}
