// The player's turns that the server has not yet shown, and where they lead.

import { neighbor, VECTORS } from "./world.js";

/** @typedef {import("./world.js").Cell} Cell */
/** @typedef {import("./world.js").Snake} Snake */
/** @typedef {import("./world.js").World} World */

/** The server would drop any more. */
const MOST_QUEUED = 3;
/** A turn that is this overdue was lost. */
const LOST_MS = 1000;

export class Steering {
  /** @type {{dir: Dir, tick: number}[]} */
  turns = [];

  /**
   * Plans a turn out of the cell that the head is seen entering at tick `seen`, unless it leads nowhere new.
   * @type {(snake: Snake, dir: Dir, seen: number) => {dir: Dir, tick: number} | undefined}
   */
  turn(snake, dir, seen) {
    const last = this.turns.at(-1);
    const sameAxis = !VECTORS[dir][0] === !VECTORS[last?.dir ?? snake.dir][0];
    if (sameAxis || this.turns.filter(({ tick }) => tick >= seen).length >= MOST_QUEUED) return undefined;
    this.turns.push({ dir, tick: Math.max(seen, last?.tick ?? 0) + 1 });
    return this.turns.at(-1);
  }

  /** Forgets the turns that `world` shows, or never will. @type {(world: World, snake: Snake | undefined) => void} */
  confirm({ tick, tick_ms }, snake) {
    const [next] = this.turns;
    if (!snake?.body.length) this.turns = [];
    else if (next?.tick <= tick && (next.dir === snake.dir || (tick - next.tick) * tick_ms > LOST_MS))
      this.turns.shift();
  }

  /**
   * The cells that the head will have entered by tick `until`, latest first. It stops short of an edge, since only
   * the server says who dies. `facing` already shows the next turn, so that a key is answered at once.
   * @type {(world: World, snake: Snake, until: number) => {cells: Cell[], facing: Dir, stopped: boolean}}
   */
  reckon(world, snake, until) {
    const turns = [...this.turns];
    /** @type {Cell[]} */
    const cells = [];
    const margin = world.margin ?? 0;
    let { dir } = snake;
    for (let tick = world.tick + 1; tick <= until; tick++) {
      if (turns[0]?.tick <= tick) dir = turns.splice(0, 1)[0].dir;
      const head = cells[0] ?? snake.body[0];
      const [x, y] = [head[0] + VECTORS[dir][0], head[1] + VECTORS[dir][1]];
      const inside = Math.min(x, y, world.width - 1 - x, world.height - 1 - y) >= margin;
      if (!inside && (margin || !world.wrap)) break;
      cells.unshift(neighbor(world, head, dir));
    }
    return { cells, facing: turns[0]?.dir ?? dir, stopped: world.tick + cells.length < until };
  }
}
