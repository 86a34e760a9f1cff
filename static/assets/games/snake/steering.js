// The player's turns that the server has not yet shown, and where they lead.

import { hitsWall, neighbor, VECTORS } from "./world.js";

/** @typedef {import("./world.js").Cell} Cell */
/** @typedef {import("./world.js").Snake} Snake */
/** @typedef {import("./world.js").World} World */

/** The server would drop any more. */
const MOST_QUEUED = 3;
/** A turn that is this overdue was lost. */
const LOST_MS = 1000;

/** @type {(a: Dir, b: Dir) => boolean} */
const sameAxis = (a, b) => Math.abs(VECTORS[a][0]) === Math.abs(VECTORS[b][0]);

export class Steering {
  /** @type {{dir: Dir, tick: number}[]} */
  turns = [];

  /**
   * Plans a turn out of the cell that the head is seen entering at tick `seen`, unless it leads nowhere new.
   * @type {(snake: Snake, dir: Dir, seen: number) => {dir: Dir, tick: number} | undefined}
   */
  turn(snake, dir, seen) {
    const last = this.turns.at(-1);
    if (sameAxis(dir, last?.dir ?? snake.dir)) return undefined;
    if (this.turns.filter(({ tick }) => tick >= seen).length >= MOST_QUEUED) return undefined;
    this.turns.push({ dir, tick: Math.max(seen, last?.tick ?? 0) + 1 });
    return this.turns.at(-1);
  }

  /** The way that the next step would go after a press of `dir`. @type {(snake: Snake, dir: Dir) => Dir} */
  nextStep(snake, dir) {
    if (this.turns.length) return this.turns[0].dir;
    return sameAxis(dir, snake.dir) ? snake.dir : dir;
  }

  /** Forgets the turns that `world` shows, or never will. @type {(world: World, snake: Snake | undefined) => void} */
  confirm({ tick, tick_ms }, snake) {
    if (!snake?.body.length) {
      this.turns = [];
      return;
    }
    const [next] = this.turns;
    if (!next || next.tick > tick) return;
    const shown = next.dir === snake.dir;
    const lost = (tick - next.tick) * tick_ms > LOST_MS;
    if (shown || lost) this.turns.shift();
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
    let { dir } = snake;
    for (let tick = world.tick + 1; tick <= until; tick++) {
      if (turns.length && turns[0].tick <= tick) {
        dir = turns[0].dir;
        turns.shift();
      }
      const head = cells[0] ?? snake.body[0];
      if (hitsWall(world, head, dir)) break;
      cells.unshift(neighbor(world, head, dir));
    }
    return { cells, facing: turns[0]?.dir ?? dir, stopped: world.tick + cells.length < until };
  }
}
