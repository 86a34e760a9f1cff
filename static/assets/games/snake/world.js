// A Snake board as the server describes it, and how a diff turns one into the next.

/** @typedef {[x: number, y: number]} Cell */
/**
 * The page adds the cell that the tail has just left, and the body as it fell.
 * @typedef {Server.Snake & {behind?: Cell, remains?: {body: Cell[], tick: number, death: Server.Death}}} Snake
 */
/** @typedef {Omit<Server.StateSnake, "snakes"> & {snakes: Snake[]}} World */
/** @typedef {Server.DiffSnake} Diff */

/** @type {Record<Dir, Cell>} */
export const VECTORS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] };
/** @type {Record<string, Dir | undefined>} */
const STEPS = { U: "up", D: "down", L: "left", R: "right" };

/** @type {(a: Cell, b: Cell) => boolean} */
export const same = (a, b) => a[0] === b[0] && a[1] === b[1];

/** @type {(world: World, seat: number | null) => Snake | undefined} */
export const snakeAt = (world, seat) => world.snakes.find((snake) => snake.seat === seat);

/** The next cell; off the board it re-enters opposite. @type {(world: World, cell: Cell, dir: Dir) => Cell} */
export const neighbor = ({ width, height }, [x, y], dir) => [
  (x + VECTORS[dir][0] + width) % width,
  (y + VECTORS[dir][1] + height) % height,
];

/**
 * The way from one cell of a path to the next along one axis; a long way is a step across the edge.
 * @param {number} gap
 */
export const unit = (gap) => (Math.abs(gap) > 1 ? -Math.sign(gap) : gap);

/** @param {{path: Cell[], offset: number}} figure @returns {Cell} */
export function headOf({ path: [first, second = first], offset }) {
  return [first[0] + unit(second[0] - first[0]) * offset, first[1] + unit(second[1] - first[1]) * offset];
}

/** Whether a step from a cell runs into the wall. @type {(world: World, cell: Cell, dir: Dir) => boolean} */
export function hitsWall({ width, height, margin = 0, wrap }, cell, dir) {
  if (wrap && !margin) return false;
  const x = cell[0] + VECTORS[dir][0];
  const y = cell[1] + VECTORS[dir][1];
  return Math.min(x, y, width - 1 - x, height - 1 - y) < margin;
}

/** Leaves `world` as it was, since earlier ticks may still be on screen. @type {(world: World, diff: Diff) => World} */
export function advance(world, diff) {
  const { tick, steps, grew = [], eaten = [], food = [], died = [], spawned = [], tick_ms = world.tick_ms } = diff;
  /** @type {(snake: Snake) => Snake} */
  const moved = (snake) => {
    const { seat, body } = snake;
    const dir = STEPS[steps[seat]];
    const growth = grew.includes(seat) ? 1 : 0;
    const score = snake.score + growth;
    const death = died.find((death) => death.seat === seat);
    if (death) return { seat, score, dir: dir ?? snake.dir, body: [], remains: { body, tick, death } };
    if (!dir) return snake;
    const longer = [neighbor(world, body[0], dir), ...body];
    return { seat, score, dir, behind: growth ? snake.behind : longer.pop(), body: longer };
  };
  return {
    ...world,
    tick,
    tick_ms,
    food: [...world.food.filter((cell) => !eaten.some((gone) => same(cell, gone))), ...food],
    snakes: [...world.snakes.filter(({ seat }) => !spawned.some((born) => born.seat === seat)).map(moved), ...spawned],
  };
}
