// A scripted Snake player who knows only the scenes that the page paints.

import { isReverse, keyOf, stepsBetween } from "../../static/assets/games/snake/reach.js";
import { hitsWall, neighbor, VECTORS } from "../../static/assets/games/snake/world.js";

const DIRS = Object.keys(VECTORS);

/** The cells that any part of these living snakes is painted in. */
export function covered(figures) {
  const cells = new Set();
  for (const { path, offset, length, fade } of figures) {
    if (fade) continue;
    for (const cell of path.slice(0, Math.ceil(offset + length))) cells.add(keyOf(cell));
  }
  return cells;
}

/** The cells that are painted with a warning, and how strongly. */
export const shaded = (scene) => new Map(scene.shades.map(({ cell, strength }) => [keyOf(cell), strength]));

/** How many free cells can be reached from `start`, counting no further than `enough`. */
function room(world, blocked, start, enough) {
  const found = [start];
  const seen = new Set([keyOf(start)]);
  for (const cell of found) {
    if (found.length >= enough) return enough;
    for (const dir of DIRS) {
      const next = neighbor(world, cell, dir);
      if (hitsWall(world, cell, dir) || blocked.has(keyOf(next)) || seen.has(keyOf(next))) continue;
      seen.add(keyOf(next));
      found.push(next);
    }
  }
  return found.length;
}

/**
 * The way to go from the cell that the head is entering. The player knows where their own snake is, but has taken in
 * the rest only as of `noticed`, an earlier scene. They head for food, and would rather not be boxed in, enter a
 * shaded cell, or come within `berth` cells of a rival's head.
 */
export function choose(own, noticed, berth) {
  const { world, food } = noticed;
  const rivals = noticed.figures.filter((figure) => !figure.own && !figure.fade);
  const blocked = covered([own, ...rivals]);
  const shades = shaded(noticed);
  const [head] = own.path;
  const cost = (dir) => {
    const cell = neighbor(world, head, dir);
    if (hitsWall(world, head, dir) || blocked.has(keyOf(cell))) return Infinity;
    const needed = Math.ceil(own.length);
    const boxedIn = 1 - room(world, blocked, cell, needed) / needed;
    const nearHead = rivals.some(({ path }) => stepsBetween(world, path[0], cell) <= berth);
    const toFood = Math.min(world.width + world.height, ...food.map((piece) => stepsBetween(world, piece, cell)));
    const turning = dir === own.facing ? 0 : 0.5;
    return 1000 * boxedIn + 100 * ((shades.get(keyOf(cell)) ?? 0) + Number(nearHead)) + toFood + turning;
  };
  let best = own.facing;
  for (const dir of DIRS) {
    if (!isReverse(dir, own.facing) && cost(dir) < cost(best)) best = dir;
  }
  return best;
}
