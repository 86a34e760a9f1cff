// The slide of 2048: the one rule that the page holds, so that a move shows before the server answers.

/** @typedef {number[][]} Cells rows, top first */
/** @typedef {[fromX: number, fromY: number, toX: number, toY: number]} Slide */

/** @type {(cells: Cells, dir: Dir) => {cells: Cells, slides: Slide[], gain: number}} */
export function slide(cells, dir) {
  const size = cells.length;
  const after = cells.map((row) => row.map(() => 0));
  /** @type {Slide[]} */
  const slides = [];
  let gain = 0;
  for (let line = 0; line < size; line++) {
    /** The cell of this line that is `depth` from the wall. @param {number} depth */
    const at = (depth) => {
      const along = dir === "left" || dir === "up" ? depth : size - 1 - depth;
      return dir === "left" || dir === "right" ? [along, line] : [line, along];
    };
    let landed = 0;
    let mergeable = 0;
    for (let depth = 0; depth < size; depth++) {
      const [x, y] = at(depth);
      const value = cells[y][x];
      if (!value) continue;
      const merges = value === mergeable;
      const [toX, toY] = at(merges ? landed - 1 : landed++);
      after[toY][toX] += value;
      mergeable = merges ? 0 : value;
      if (merges) gain += 2 * value;
      if (toX !== x || toY !== y) slides.push([x, y, toX, toY]);
    }
  }
  return { cells: after, slides, gain };
}
