// Paints a Snake board on a canvas: all of it, or the part around the player with an overview.

import { h, reducedMotion } from "../../lib/dom.js";
import { seatColor } from "../../lib/ui.js";
import { drawBody, drawEyes, fillDisc } from "./figure.js";
import { headOf } from "./world.js";

/** @typedef {import("./world.js").Cell} Cell */
/** @typedef {import("./world.js").World} World */
/** @typedef {import("./figure.js").Figure} Figure */
/** A cell that a rival may reach first. `strength` is up to 1. @typedef {{seat: number, cell: Cell, strength: number}} Shade */
/**
 * `focus` is the cell to keep in sight, `beacon` runs from 1 to 0 while the player's snake is pointed out, and
 * `warning` is true while the wall is about to close, and `steering` while the viewer has a live snake.
 * @typedef {{world: World, food: Cell[], figures: Figure[], names: Map<number, string>, focus?: Cell, beacon: number,
 *   warning: boolean, steering: boolean, shades: Shade[]}} Scene
 */

/** In CSS pixels. Cells under `least` are too small to steer by, so the camera then follows with larger ones. */
const CELL = { least: 11, following: 17 };
const CAMERA_MS = 180;
const DANGER = "#ff6b57";

export class Painter {
  canvas = h("canvas", { role: "img", width: 0, height: 0 });
  #pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  /** The cell at the middle of the canvas, and a cell's size in device pixels. */
  #camera = { x: 0, y: 0, cell: 0 };
  #density = 1;
  #space = { width: 0, height: 0 };
  /** Text is slow to draw, so each name is drawn once. @type {Map<string, HTMLCanvasElement>} */
  #labels = new Map();
  /** The labels of this frame. @type {{left: number, top: number, width: number}[]} */
  #placed = [];

  /** The space that the canvas may take, in CSS pixels. @type {(width: number, height: number) => void} */
  resize(width, height) {
    this.#space = { width, height };
    this.#density = devicePixelRatio;
    this.#camera.cell = 0;
    this.#labels.clear();
  }

  /** Where the cells were in the last frame. @type {(world: World) => Grid} */
  grid({ width, height }) {
    const el = this.canvas;
    const cell = this.#camera.cell / this.#density;
    const left = el.clientWidth / 2 - (this.#camera.x + 0.5) * cell;
    const top = el.clientHeight / 2 - (this.#camera.y + 0.5) * cell;
    return { el, columns: width, rows: height, left, top, cell };
  }

  /** @type {(scene: Scene, elapsed: number) => void} */
  paint(scene, elapsed) {
    const { world } = scene;
    if (!this.#space.width || !this.#space.height) return;
    const following = this.#aim(scene, elapsed);
    const pen = this.#pen;
    const { width, height } = this.canvas;
    const { x, y, cell } = this.#camera;
    const origin = [width / 2 - x * cell, height / 2 - y * cell];
    /** @param {Cell} point @returns {Cell} */
    const project = (point) => [origin[0] + point[0] * cell, origin[1] + point[1] * cell];
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    // Whatever is out of sight, or too small to make out, would only cost frames.
    const detailed = cell >= CELL.least * this.#density || world.snakes.length === 1;
    /** @param {Cell} point */
    const inSight = (point) =>
      Math.abs(point[0] - x) < width / cell / 2 + 2 && Math.abs(point[1] - y) < height / cell / 2 + 2;
    const figures = scene.figures.filter(({ path }) => path.some(inSight));
    if (detailed) this.#drawGrid(world, project([-0.5, -0.5]));
    const useCells = () => pen.setTransform(cell, 0, 0, cell, origin[0], origin[1]);
    useCells();
    pen.lineJoin = "round";
    this.#drawRings(world, 0, world.margin ?? 0, "#5c2233");
    // For someone who steers, names and the overview lie under everything that a snake can hit.
    const drawGuides = () => {
      this.#drawLabels(scene, figures, project);
      if (following) this.#drawOverview(scene);
    };
    if (scene.steering) drawGuides();
    useCells();
    this.#drawShades(scene.shades);
    this.#drawEdge(scene);
    this.#drawFood(scene.food.filter(inSight), detailed);
    for (const figure of figures) drawBody(pen, figure, figure.own && scene.names.size > 1, detailed);
    drawEyes(pen, figures, detailed);
    const own = figures.find((figure) => figure.own && !figure.fade);
    if (own && scene.beacon > 0) this.#drawBeacon(headOf(own), scene.beacon);
    if (!scene.steering) drawGuides();
  }

  /** @type {(scene: Scene, figures: Figure[], project: (point: Cell) => Cell) => void} */
  #drawLabels({ names }, figures, project) {
    this.#pen.resetTransform();
    this.#placed = [];
    if (names.size < 2) return;
    // The player's label has first claim to its place.
    for (const figure of [...figures].sort((a, b) => Number(b.own) - Number(a.own))) {
      const name = !figure.fade && names.get(figure.seat);
      if (name) this.#drawLabel(name, figure, project(headOf(figure)));
    }
  }

  /**
   * Sizes the canvas and moves the camera. Returns whether it shows only a part.
   * @type {(scene: Scene, elapsed: number) => boolean}
   */
  #aim({ world, focus }, elapsed) {
    const space = this.#space;
    const camera = this.#camera;
    const density = this.#density;
    const whole = Math.min(space.width / world.width, space.height / world.height);
    const following = !!focus && whole < CELL.least;
    const cell = following ? Math.max(CELL.following, Math.min(space.width, space.height) / 36) : whole;
    const width = Math.round(Math.min(space.width, world.width * cell) * density);
    const height = Math.round(Math.min(space.height, world.height * cell) * density);
    const resized = width !== this.canvas.width || height !== this.canvas.height || camera.cell !== cell * density;
    if (resized) {
      Object.assign(this.canvas, { width, height });
      Object.assign(this.canvas.style, { width: `${width / density}px`, height: `${height / density}px` });
      camera.cell = cell * density;
    }
    const ease = resized || reducedMotion.matches ? 1 : 1 - Math.exp(-elapsed / CAMERA_MS);
    /** @type {(wanted: number, pixels: number, cells: number) => number} */
    const within = (wanted, pixels, cells) => {
      const half = pixels / camera.cell / 2;
      return Math.max(half, Math.min(wanted + 0.5, cells - half)) - 0.5;
    };
    camera.x += (within(focus?.[0] ?? 0, width, world.width) - camera.x) * ease;
    camera.y += (within(focus?.[1] ?? 0, height, world.height) - camera.y) * ease;
    return following;
  }

  /** @type {(world: World, corner: Cell) => void} */
  #drawGrid(world, [left, top]) {
    const pen = this.#pen;
    const { width, height } = this.canvas;
    const { cell } = this.#camera;
    const line = Math.round(this.#density);
    pen.fillStyle = "#ffffff0d";
    for (let x = 1; x < world.width; x++) pen.fillRect(Math.round(left + x * cell), 0, line, height);
    for (let y = 1; y < world.height; y++) pen.fillRect(0, Math.round(top + y * cell), width, line);
  }

  /** @param {Shade[]} shades */
  #drawShades(shades) {
    const pen = this.#pen;
    for (const { seat, cell, strength } of shades) {
      pen.globalAlpha = 0.16 + 0.3 * strength;
      pen.fillStyle = seatColor(seat);
      pen.fillRect(cell[0] - 0.44, cell[1] - 0.44, 0.88, 0.88);
    }
    pen.globalAlpha = 1;
  }

  /** The line at which the wall begins, and the ring that it is about to take. @param {Scene} scene */
  #drawEdge({ world, warning }) {
    const { margin = 0, wrap } = world;
    if (warning) this.#drawRings(world, margin, margin + 1, `${DANGER}55`);
    if (margin || !wrap) this.#drawRings(world, margin, margin + 0.12, margin ? DANGER : "#7a6a9c");
  }

  /** Fills the rings between two depths. @type {(world: World, from: number, to: number, color: string) => void} */
  #drawRings({ width, height }, from, to, color) {
    const pen = this.#pen;
    const start = from - 0.5;
    const across = width - 2 * from;
    const down = height - 2 * from;
    const depth = to - from;
    pen.fillStyle = color;
    for (const y of [start, start + down - depth]) pen.fillRect(start, y, across, depth);
    for (const x of [start, start + across - depth]) pen.fillRect(x, start + depth, depth, down - 2 * depth);
  }

  /** @type {(food: Cell[], detailed: boolean) => void} */
  #drawFood(food, detailed) {
    const pen = this.#pen;
    pen.fillStyle = DANGER;
    for (const [x, y] of food) {
      if (detailed) fillDisc(pen, x, y + 0.04, 0.35);
      else pen.fillRect(x - 0.3, y - 0.3, 0.6, 0.6);
    }
    pen.fillStyle = "#8be36b";
    if (detailed) for (const [x, y] of food) pen.fillRect(x, y - 0.45, 0.22, 0.18);
  }

  /** @type {(head: Cell, strength: number) => void} */
  #drawBeacon(head, strength) {
    const pen = this.#pen;
    pen.strokeStyle = `rgb(255 255 255 / ${Math.min(0.9, 2 * strength)})`;
    pen.lineWidth = 0.14;
    for (const radius of [1.2, 1.9]) {
      pen.beginPath();
      pen.arc(...head, radius + (reducedMotion.matches ? 0 : strength), 0, 2 * Math.PI);
      pen.stroke();
    }
  }

  /** @type {(name: string, figure: Figure, head: Cell) => void} */
  #drawLabel(name, { own, facing }, [x, y]) {
    const { width, height } = this.canvas;
    const { cell } = this.#camera;
    if (x < -cell || y < -cell || x > width + cell || y > height + cell) return;
    const size = Math.round(Math.max(11 * this.#density, Math.min(cell * 0.6, height / 45), height / 70));
    const key = `${own} ${size} ${name}`;
    const label = this.#labels.get(key) ?? renderLabel(name, own, size);
    this.#labels.set(key, label);
    const above = y - 0.65 * cell - label.height;
    const left = Math.max(0, Math.min(x - label.width / 2, width - label.width));
    // The player's own label keeps out of the way ahead.
    const below = above < 0 || (own && facing === "up");
    const top = below ? y + 0.65 * cell : above;
    const hides = this.#placed.some(
      (other) => Math.abs(other.top - top) < size && other.left < left + label.width && left < other.left + other.width,
    );
    if (hides) return;
    this.#placed.push({ left, top, width: label.width });
    this.#pen.drawImage(label, Math.round(left), Math.round(top));
  }

  /** @param {Scene} scene */
  #drawOverview({ world, food, figures }) {
    const pen = this.#pen;
    const { width, height } = this.canvas;
    const { x, y, cell } = this.#camera;
    const scale = (0.24 * Math.min(width, height)) / Math.max(world.width, world.height);
    const inset = 8 * this.#density;
    const margin = world.margin ?? 0;
    // It keeps to the side that the player is not on.
    const left = x > world.width * 0.7 && y < world.height * 0.3 ? inset : width - inset - world.width * scale;
    pen.setTransform(scale, 0, 0, scale, left, inset);
    pen.fillStyle = "#0c0912c0";
    pen.fillRect(0, 0, world.width, world.height);
    pen.lineWidth = this.#density / scale;
    pen.strokeStyle = margin ? DANGER : "#7a6a9c";
    pen.strokeRect(margin, margin, world.width - 2 * margin, world.height - 2 * margin);
    pen.strokeStyle = "#ffffff80";
    pen.strokeRect(x + 0.5 - width / cell / 2, y + 0.5 - height / cell / 2, width / cell, height / cell);
    pen.fillStyle = DANGER;
    for (const [foodX, foodY] of food) fillDisc(pen, foodX + 0.5, foodY + 0.5, (1.5 * this.#density) / scale);
    for (const { path, own, seat, fade } of figures) {
      const size = ((own ? 6 : 3) * this.#density) / scale;
      pen.fillStyle = own ? "#fff" : seatColor(seat);
      if (!fade) pen.fillRect(path[0][0] + 0.5 - size / 2, path[0][1] + 0.5 - size / 2, size, size);
    }
  }
}

/** @type {(name: string, own: boolean, size: number) => HTMLCanvasElement} */
function renderLabel(name, own, size) {
  const label = h("canvas");
  const pen = /** @type {CanvasRenderingContext2D} */ (label.getContext("2d"));
  const font = `700 ${size}px ${getComputedStyle(document.body).fontFamily}`;
  pen.font = font;
  label.width = Math.min(pen.measureText(name).width, 10 * size) + 0.8 * size;
  label.height = 1.45 * size;
  pen.fillStyle = own ? "#fff" : "#0c091280";
  pen.roundRect(0, 0, label.width, label.height, size / 3);
  pen.fill();
  pen.font = font;
  pen.fillStyle = own ? "#1b1426" : "#f5efe4";
  pen.fillText(name, 0.4 * size, 1.07 * size, 10 * size);
  return label;
}
