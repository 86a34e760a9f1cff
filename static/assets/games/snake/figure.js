// Draws one snake, in units of cells.

import { seatColor } from "../../lib/ui.js";
import { headOf, unit, VECTORS } from "./world.js";

/** @typedef {import("./world.js").Cell} Cell */
/**
 * A snake between two ticks. It covers `length` cells of `path`, from `offset` cells behind the first.
 * @typedef {{seat: number, path: Cell[], offset: number, length: number, facing: Dir, own: boolean,
 *   fade: number}} Figure
 */

const WHITE = { color: "#fff", radius: 0.2, forward: 0.12 };
const PUPIL = { color: "#1b1426", radius: 0.11, forward: 0.19 };
/** Markings, so that colour is not the only difference: none, spots, dashes, a stripe, bands. */
const MARKINGS = [
  undefined,
  { width: 0.34, dash: [0.01, 0.99] },
  { width: 0.2, dash: [0.45, 0.55] },
  { width: 0.16, dash: [] },
  { width: 0.76, dash: [0.3, 0.7] },
];

/** @type {(pen: CanvasRenderingContext2D, x: number, y: number, radius: number) => void} */
export function fillDisc(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/** @type {(pen: CanvasRenderingContext2D, figure: Figure) => void} */
function trace(pen, figure) {
  const { path, offset, length } = figure;
  const end = Math.min(offset + length - 1, path.length - 1);
  pen.beginPath();
  pen.moveTo(...headOf(figure));
  for (let index = 0; index < end; index++) {
    const [x, y] = path[index];
    const [toX, toY] = path[index + 1];
    const dx = unit(toX - x);
    const dy = unit(toY - y);
    const reach = Math.min(1, end - index);
    const after = reach === 1 && index + 1 < end && path[index + 2];
    const crosses = x + dx !== toX || y + dy !== toY;
    // A straight run needs only its ends.
    if (!crosses && after && after[0] - toX === dx && after[1] - toY === dy) continue;
    pen.lineTo(x + dx * reach, y + dy * reach);
    if (!crosses) continue;
    const start = Math.max(0, offset - index);
    pen.moveTo(toX - dx * (1 - start), toY - dy * (1 - start));
    pen.lineTo(toX - dx * (1 - reach), toY - dy * (1 - reach));
  }
}

/**
 * `ringed` outlines it in white.
 * @type {(pen: CanvasRenderingContext2D, figure: Figure, ringed: boolean, detailed: boolean) => void}
 */
export function drawBody(pen, figure, ringed, detailed) {
  /** @type {(color: string, width: number) => void} */
  const stroke = (color, width) => {
    pen.strokeStyle = color;
    pen.lineWidth = width;
    pen.stroke();
  };
  const marking = detailed && MARKINGS[figure.seat % MARKINGS.length];
  pen.globalAlpha = 1 - figure.fade;
  pen.lineCap = "round";
  trace(pen, figure);
  if (ringed) stroke("#fff", 1.04);
  stroke(seatColor(figure.seat), 0.78);
  if (marking) {
    pen.lineCap = marking.width > 0.5 ? "butt" : "round";
    pen.setLineDash(marking.dash);
    stroke("#1b142650", marking.width);
    pen.setLineDash([]);
  }
  pen.fillStyle = seatColor(figure.seat);
  if (detailed) fillDisc(pen, ...headOf(figure), 0.47);
  pen.globalAlpha = 1;
}

/**
 * The eyes of the living look where they are going.
 * @type {(pen: CanvasRenderingContext2D, figures: Figure[], detailed: boolean) => void}
 */
export function drawEyes(pen, figures, detailed) {
  for (const { color, radius, forward } of detailed ? [WHITE, PUPIL] : [PUPIL]) {
    pen.fillStyle = color;
    for (const figure of figures) {
      if (figure.fade) continue;
      const [x, y] = headOf(figure);
      const [dx, dy] = VECTORS[figure.facing];
      for (const side of [-0.23, 0.23]) {
        const eyeX = x + dx * forward + dy * side;
        const eyeY = y + dy * forward + dx * side;
        if (detailed) fillDisc(pen, eyeX, eyeY, radius);
        else pen.fillRect(eyeX - radius, eyeY - radius, 2 * radius, 2 * radius);
      }
    }
  }
}
