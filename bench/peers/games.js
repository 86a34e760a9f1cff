// The game rules, shared by every JS peer.

export const TICK_MS = 200;
const SIZE = 25;
const random = (n) => Math.floor(Math.random() * n);

// For each direction, the four lines of cell indexes, each listed from the edge that tiles slide to.
const lines = (index) => [0, 1, 2, 3].map((line) => [0, 1, 2, 3].map((i) => index(line, i)));
const LINES = new Map([
  ["left", lines((line, i) => line * 4 + i)],
  ["right", lines((line, i) => line * 4 + 3 - i)],
  ["up", lines((line, i) => i * 4 + line)],
  ["down", lines((line, i) => (3 - i) * 4 + line)],
]);

export class Game2048 {
  cells = new Int32Array(16);
  before = new Int32Array(16);
  score = 0;

  constructor() {
    this.spawn();
    this.spawn();
  }

  spawn() {
    let empty = 0;
    for (let i = 0; i < 16; i++) if (this.cells[i] === 0) empty++;
    for (let i = 0, skip = random(empty); ; i++) {
      if (this.cells[i] === 0 && skip-- === 0) {
        this.cells[i] = Math.random() < 0.3 ? 4 : 2;
        return [i & 3, i >> 2, this.cells[i]];
      }
    }
  }

  /** Returns the changed cells and the new tile, or null if nothing moved. */
  move(dir) {
    const { cells, before } = this;
    const sweep = LINES.get(dir);
    if (!sweep) return null;
    before.set(cells);
    for (const line of sweep) {
      let filled = 0;
      let mergeable = 0;
      for (let i = 0; i < 4; i++) {
        const value = cells[line[i]];
        if (value === 0) continue;
        cells[line[i]] = 0;
        if (value === mergeable) {
          cells[line[filled - 1]] = value * 2;
          this.score += value * 2;
          mergeable = 0;
        } else {
          cells[line[filled++]] = mergeable = value;
        }
      }
    }
    const changed = [];
    for (let i = 0; i < 16; i++) if (cells[i] !== before[i]) changed.push([i & 3, i >> 2, cells[i]]);
    return changed.length ? { cells: changed, spawn: this.spawn() } : null;
  }

  get over() {
    const { cells } = this;
    for (let i = 0; i < 16; i++) {
      if (cells[i] === 0 || ((i & 3) < 3 && cells[i] === cells[i + 1]) || (i < 12 && cells[i] === cells[i + 4]))
        return false;
    }
    return true;
  }

  state() {
    return { cells: [...this.cells], score: this.score };
  }
}

const HEADINGS = new Map([
  ["up", { dx: 0, dy: -1, letter: "U" }],
  ["down", { dx: 0, dy: 1, letter: "D" }],
  ["left", { dx: -1, dy: 0, letter: "L" }],
  ["right", { dx: 1, dy: 0, letter: "R" }],
]);

export class Snake {
  body = [
    [2, 0],
    [1, 0],
    [0, 0],
  ];
  heading = HEADINGS.get("right");
  wanted = this.heading;
  food = this.freeCell();
  ticks = 0;
  score = 0;

  covers(x, y, length = this.body.length) {
    for (let i = 0; i < length; i++) if (this.body[i][0] === x && this.body[i][1] === y) return true;
    return false;
  }

  freeCell() {
    for (;;) {
      const cell = [random(SIZE), random(SIZE)];
      if (!this.covers(cell[0], cell[1])) return cell;
    }
  }

  steer(dir) {
    const next = HEADINGS.get(dir);
    if (next && (next.dx !== -this.heading.dx || next.dy !== -this.heading.dy)) this.wanted = next;
  }

  /** Returns "dead", "ate" or "moved". */
  tick() {
    this.heading = this.wanted;
    const x = this.body[0][0] + this.heading.dx;
    const y = this.body[0][1] + this.heading.dy;
    if (x < 0 || y < 0 || x >= SIZE || y >= SIZE || this.covers(x, y, this.body.length - 1)) return "dead";
    this.ticks++;
    this.body.unshift([x, y]);
    if (x !== this.food[0] || y !== this.food[1]) {
      this.body.pop();
      return "moved";
    }
    this.score++;
    this.food = this.freeCell();
    return "ate";
  }

  state() {
    return { snakes: [this.body], food: [this.food], tick: this.ticks };
  }
}
