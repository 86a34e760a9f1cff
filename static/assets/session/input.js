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

/** A layout with no Latin letters has its commands where QWERTY does. @param {KeyboardEvent} event */
function commandKey({ key, code }) {
  const latin = /^[ -~]+$/.test(key);
  return (latin ? key : code.replace("Key", "")).toLowerCase();
}

/** Whether the focused control has a use for a key. @type {(target: Element, key: string) => boolean} */
function controlUses(target, key) {
  if (target.closest("input, textarea, select")) return true;
  return key === " " && target.closest("button, a, summary") !== null;
}

/**
 * Listens for the game's keys. A control keeps its own keys when it was reached with Tab, but not after a pointer
 * has used it.
 * @param {{focus(): void, signal: AbortSignal}} stage
 * @param {(dir: Dir, repeat: boolean) => boolean} move says whether it took the key
 * @param {Record<string, (() => void) | undefined>} commands by lower-case key
 */
export function onKeys(stage, move, commands) {
  const { signal } = stage;
  let usingPointer = false;
  /** Dialogs, sheets and text boxes are worked with both hands. @param {Element} target */
  const leftByPointer = (target) => usingPointer && !target.closest("dialog, .sheet, :read-write");

  /** @param {KeyboardEvent} event */
  function pressed(event) {
    if (document.querySelector("dialog[open]")) return;
    if (event.key === "Tab") usingPointer = false;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const dir = DIRECTIONS[event.code] ?? DIRECTIONS[event.key];
    const command = dir ? undefined : commands[commandKey(event)];
    if (!dir && !command) return;
    const target = /** @type {Element} */ (event.target);
    const heldByControl = controlUses(target, event.key);
    if (heldByControl && !leftByPointer(target)) return;

    const moved = dir !== undefined && move(dir, event.repeat);
    // Or the next Space would press whichever button was used last.
    if (moved || heldByControl) stage.focus();
    if (moved || heldByControl || command) event.preventDefault();
    if (!event.repeat) command?.();
  }

  /**
   * Firefox lets a list act on an arrow whatever the page does, so it gives up the focus at once.
   * @param {Event} event
   */
  function changed({ target }) {
    if (target instanceof HTMLSelectElement && leftByPointer(target)) stage.focus();
  }

  function pointed() {
    usingPointer = true;
  }

  addEventListener("keydown", pressed, { signal });
  addEventListener("change", changed, { signal });
  addEventListener("pointerdown", pointed, { signal, capture: true });
}

/** @type {(dx: number, dy: number) => Dir} */
function directionOf(dx, dy) {
  if (Math.abs(dx) >= Math.abs(dy)) return dx > 0 ? "right" : "left";
  return dy > 0 ? "down" : "up";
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
    const dx = clientX - touch.x;
    const dy = clientY - touch.y;
    const along = Math.max(Math.abs(dx), Math.abs(dy));
    const across = Math.min(Math.abs(dx), Math.abs(dy));
    const dir = directionOf(dx, dy);
    const turning = touch.dir && dir !== touch.dir;
    const { pixels, straightness } = turning ? SWIPE.next : SWIPE.first;
    if (along < pixels) return;
    touch.x = clientX;
    touch.y = clientY;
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
