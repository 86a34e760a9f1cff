// Turns keys, swipes and the on-screen pad into directions and commands.

import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { iconButton } from "../lib/ui.js";

/** By physical position, so that the keys at WASD work on any layout. @type {Record<string, Dir | undefined>} */
const DIRECTIONS = {
  ArrowUp: "up",
  ArrowDown: "down",
  ArrowLeft: "left",
  ArrowRight: "right",
  KeyW: "up",
  KeyS: "down",
  KeyA: "left",
  KeyD: "right",
};

/** A second turn in one touch must be longer and straighter, so that a thumb's natural arc is one move. */
const SWIPE = { first: { pixels: 16, straightness: 1 }, next: { pixels: 28, straightness: 2 } };

/**
 * Listens for keys that are not the browser's, a field's or a dialog's. `move` says whether it took the key.
 * @param {(dir: Dir, repeat: boolean) => boolean} move
 * @param {Record<string, (() => void) | undefined>} commands by lower-case key
 * @param {AbortSignal} signal
 */
export function onKeys(move, commands, signal) {
  /** @param {KeyboardEvent} event */
  function pressed(event) {
    const target = /** @type {Element} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (target.closest("input, textarea, select") || document.querySelector("dialog[open]")) return;
    if ([" ", "Enter"].includes(event.key) && target.closest("button, a, summary")) return;
    const dir = DIRECTIONS[event.code] ?? DIRECTIONS[event.key];
    // A layout with no Latin letters has its commands where QWERTY does.
    const command = commands[(/^[ -~]+$/.test(event.key) ? event.key : event.code.slice(3)).toLowerCase()];
    if (dir ? move(dir, event.repeat) : command) event.preventDefault();
    if (!dir && !event.repeat) command?.();
  }
  addEventListener("keydown", pressed, { signal });
}

/**
 * Reports a swipe while the finger is still down, and again at each change of direction.
 * @type {(area: HTMLElement, move: (dir: Dir) => void, tap: (target: Element) => void) => void}
 */
export function onSwipes(area, move, tap) {
  /** @type {{id: number, x: number, y: number, dir?: Dir} | undefined} */
  let touch;
  area.onpointerdown = ({ pointerId, clientX, clientY, target, button }) => {
    const onControl = /** @type {Element} */ (target).closest("button, a, input, .card, .sheet");
    touch = button || onControl ? undefined : { id: pointerId, x: clientX, y: clientY };
  };
  area.onpointermove = ({ pointerId, clientX, clientY, buttons }) => {
    if (touch?.id !== pointerId || !buttons) return;
    const [dx, dy] = [clientX - touch.x, clientY - touch.y];
    const [across, along] = [Math.abs(dx), Math.abs(dy)].sort((a, b) => a - b);
    const dir = along === Math.abs(dx) ? (dx > 0 ? "right" : "left") : dy > 0 ? "down" : "up";
    const turning = touch.dir && dir !== touch.dir;
    const { pixels, straightness } = turning ? SWIPE.next : SWIPE.first;
    if (along < pixels) return;
    Object.assign(touch, { x: clientX, y: clientY });
    if (dir === touch.dir || along < across * straightness) return;
    touch.dir = dir;
    move(dir);
  };
  area.onpointerup = ({ pointerId, target }) => {
    if (touch?.id !== pointerId) return;
    if (!touch.dir) tap(/** @type {Element} */ (target));
    touch = undefined;
  };
}

/** Four direction buttons, which act on the way down. @param {(dir: Dir) => void} move */
export function pad(move) {
  const keys = /** @type {Dir[]} */ (["up", "left", "down", "right"]).map((dir) => {
    const key = iconButton("up", t(dir), () => {});
    let pressed = false;
    key.classList.add(dir);
    key.onpointerdown = () => {
      pressed = true;
      move(dir);
    };
    // A keyboard or a screen reader clicks with no pointer.
    key.onclick = ({ detail }) => {
      if (!pressed || !detail) move(dir);
      pressed = false;
    };
    return key;
  });
  return h("div", { class: "pad", role: "group", "aria-label": t("pad") }, keys);
}
