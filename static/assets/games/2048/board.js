// One 2048 board on screen. Tiles are kept from move to move, so the browser slides them.

import { animate, h, setVariables } from "../../lib/dom.js";
import { t } from "../../lib/i18n.js";

/** @typedef {import("./slide.js").Cells} Cells */
/** @typedef {import("./slide.js").Slide} Slide */

/** As in view.css. */
const SLIDE_MS = 100;
const LAST_COLORED = 8192;
const NUDGES = { up: "0 -1.5%", down: "0 1.5%", left: "-1.5% 0", right: "1.5% 0" };

/** @param {Cells} cells */
export const inWords = (cells) =>
  cells
    .map((row, y) => t("2048.row", { row: y + 1, tiles: row.map((value) => value || t("2048.empty")).join(", ") }))
    .join(" ");

export class Board {
  /** The tile at each cell, row after row. @type {(HTMLElement | undefined)[]} */
  #tiles = [];

  /** @param {number} size */
  constructor(size) {
    this.size = size;
    this.layer = h(
      "div",
      "tiles",
      Array.from({ length: size * size }, () => h("i")),
    );
    this.el = setVariables(h("div", { class: "board", role: "img" }, this.layer), { size });
    // Or every tile would make its entrance again when the board is moved or shown.
    this.layer.onanimationend = ({ target }) => /** @type {Element} */ (target).classList.remove("new", "merged");
  }

  /** Slides tiles, then makes the board show `cells`. @type {(cells: Cells, slides?: Slide[]) => void} */
  draw(cells, slides = []) {
    const lifted = slides.map(([x, y]) => this.#tiles.splice(y * this.size + x, 1, undefined)[0]);
    const merged = new Set();
    for (const [index, [, , x, y]] of slides.entries()) {
      const tile = lifted[index];
      const cell = y * this.size + x;
      if (!tile) continue;
      setVariables(tile, { x, y });
      const under = this.#tiles[cell];
      this.#tiles[cell] = under ? undefined : tile;
      if (!under) continue;
      merged.add(cell);
      setTimeout(() => {
        tile.remove();
        under.remove();
      }, SLIDE_MS);
    }
    for (const [cell, value] of cells.flat().entries()) {
      const tile = this.#tiles[cell];
      if (Number(tile?.textContent ?? 0) === value) continue;
      tile?.remove();
      let entrance = tile ? "" : "new";
      if (merged.has(cell)) entrance = "merged";
      this.#tiles[cell] = value ? this.#add(cell, value, entrance) : undefined;
    }
    this.el.setAttribute("aria-label", inWords(cells));
  }

  /** @returns {Grid} */
  grid() {
    const { el, size } = this;
    return { el, columns: size, rows: size, left: 0, top: 0, cell: el.clientWidth / size };
  }

  /** Answers a move that slides nothing. @param {Dir} dir */
  nudge(dir) {
    animate(this.layer, { translate: [NUDGES[dir], "0 0"] }, 150);
  }

  /** @type {(cell: number, value: number, entrance: string) => HTMLElement} */
  #add(cell, value, entrance) {
    const tile = h(
      "b",
      { class: `tile ${entrance} ${value > LAST_COLORED ? "giant" : ""}`, "data-value": value },
      value,
    );
    setVariables(tile, { x: cell % this.size, y: Math.floor(cell / this.size), digits: String(value).length });
    return this.layer.appendChild(tile);
  }
}
