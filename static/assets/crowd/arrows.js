// The four directions, as a crowd's screens show them.

import { h } from "../lib/dom.js";
import { icon } from "../lib/pixels.js";

/** @type {Dir[]} */
export const DIRECTIONS = ["left", "up", "down", "right"];

/** @param {Dir} dir */
export const arrow = (dir) => h("span", `arrow ${dir}`, icon("up"));
