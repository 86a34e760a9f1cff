// Numbers along a board's top and left edges, and on the cell under the pointer. They count from 0, as a bot's do.

import { fill, h, refill, setVariables } from "../lib/dom.js";
import { recall, remember } from "../lib/storage.js";
import { toolButton } from "../lib/ui.js";
import { word } from "./words.js";

/** @typedef {import("../session/stage.js").Stage} Stage */
/** @typedef {{x: number, y: number}} Point */
/** A grid in the window's pixels. `box` is the part of it that is in sight. @typedef {Grid & {box: DOMRect}} Placed */

/** Where cells are narrower than this, only some are numbered. */
const LABEL_PX = 20;

/** The button that shows and hides them. @param {Stage} stage */
export function coordinatesButton(stage) {
  const layer = h("div", { class: "coordinates", "aria-hidden": "true" });
  const button = toolButton("grid", word("coordinates"), () => show(!isShown), word("coordinates.short"));
  let isShown = false;
  let frame = 0;
  /** @type {Point | undefined} */
  let pointer;

  /** @param {boolean} shown */
  function show(shown) {
    isShown = shown;
    remember("coordinates", shown ? "on" : null);
    button.setAttribute("aria-pressed", String(shown));
    stage.el.classList.toggle("numbered", shown);
    cancelAnimationFrame(frame);
    if (shown) draw();
  }

  /** On every frame, since a board can move under its camera. */
  function draw() {
    frame = requestAnimationFrame(draw);
    const grid = stage.view?.grid?.();
    if (!grid?.cell) return fill(layer);
    const box = grid.el.getBoundingClientRect();
    const placed = { ...grid, box, left: box.left + grid.left, top: box.top + grid.top };
    refill(layer, [placed, pointer], () => [rulers(placed), pointer && pointedCell(placed, pointer)]);
  }

  for (const type of /** @type {const} */ (["pointermove", "pointerdown"])) {
    stage.el.addEventListener(type, ({ clientX, clientY }) => {
      pointer = { x: clientX, y: clientY };
    });
  }
  stage.signal.addEventListener("abort", () => cancelAnimationFrame(frame));
  stage.el.append(layer);
  show(recall("coordinates") === "on");
  return button;
}

/** @type {(kind: string, x: number, y: number, text: Child) => HTMLElement} */
const label = (kind, x, y, text) => setVariables(h("span", kind, text), { x: `${x}px`, y: `${y}px` });

/** @param {Placed} grid */
function rulers({ box, columns, rows, left, top, cell }) {
  const apart = [1, 2, 5, 10].find((cells) => cells * cell >= LABEL_PX) ?? 20;
  const labels = [];
  for (let column = 0; column < columns; column += apart) {
    const x = left + (column + 0.5) * cell;
    if (x > box.left && x < box.right) labels.push(label("x", x, box.top, column));
  }
  for (let row = 0; row < rows; row += apart) {
    const y = top + (row + 0.5) * cell;
    if (y > box.top && y < box.bottom) labels.push(label("y", box.left, y, row));
  }
  return labels;
}

/** @type {(grid: Placed, pointer: Point) => Child} */
function pointedCell({ box, left, top, cell }, { x, y }) {
  if (x <= box.left || x >= box.right || y <= box.top || y >= box.bottom) return null;
  const column = Math.floor((x - left) / cell);
  const row = Math.floor((y - top) / cell);
  const el = label("cell", left + column * cell, top + row * cell, h("b", "", `${column}, ${row}`));
  return setVariables(el, { cell: `${cell}px` });
}
