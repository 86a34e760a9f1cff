// Builds and updates elements. Text only ever enters the page as text, never as markup.

/**
 * Makes an element. `props` is its class, or its attributes and `on…` handlers.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, unknown>} [props]
 * @param {Child[]} children
 */
export function h(tag, props = "", ...children) {
  const el = document.createElement(tag);
  const attributes = typeof props === "string" ? { class: props || null } : props;
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(el, { [name]: value });
    else if (value !== false && value != null) el.setAttribute(name, value === true ? "" : String(value));
  }
  el.append(...nodes(children));
  return el;
}

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: Child[]) => SVGElement} */
export function svg(tag, attributes, ...children) {
  const el = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) el.setAttribute(name, String(value));
  el.append(...nodes(children));
  return el;
}

/** @type {(child: Child) => (Node | string)[]} */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === false || child == null) return [];
  return [child instanceof Node ? child : String(child)];
}

/** @param {string} selector an element that index.html has */
export const need = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/**
 * Replaces an element's children. Focus passes to the new element with the same id.
 * @type {(el: HTMLElement, ...children: Child[]) => void}
 */
export function fill(el, ...children) {
  const focused = el.contains(document.activeElement) && document.activeElement?.id;
  el.replaceChildren(...nodes(children));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** A frame does not take the keys from the site around it. @param {HTMLElement} el */
export function takeFocus(el) {
  if (window === top || document.hasFocus()) el.focus({ preventScroll: true, focusVisible: false });
}

/** @type {WeakMap<HTMLElement, string>} */
const drawn = new WeakMap();

/**
 * Fills `el` only when `data` has changed, so that a busy session does not swap a button from under a finger.
 * @type {(el: HTMLElement, data: unknown, build: () => Child) => void}
 */
export function refill(el, data, build) {
  const key = JSON.stringify([document.documentElement.lang, data]);
  if (drawn.get(el) === key) return;
  drawn.set(el, key);
  fill(el, build());
}

/** @type {(el: HTMLElement, variables: Record<string, string | number>) => HTMLElement} */
export function setVariables(el, variables) {
  for (const [name, value] of Object.entries(variables)) el.style.setProperty(`--${name}`, String(value));
  return el;
}

/**
 * Runs `work` every `ms` while the tab is visible, until `signal` aborts.
 * @type {(ms: number, signal: AbortSignal, work: () => unknown) => void}
 */
export function every(ms, signal, work) {
  if (signal.aborted) return;
  const run = () => {
    if (!document.hidden) work();
  };
  const timer = setInterval(run, ms);
  document.addEventListener("visibilitychange", run, { signal });
  signal.addEventListener("abort", () => clearInterval(timer));
}

export const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** @type {(el: Element, keyframes: PropertyIndexedKeyframes, ms: number) => void} */
export function animate(el, keyframes, ms) {
  if (!reducedMotion.matches) el.animate(keyframes, { duration: ms, easing: "ease-out" });
}
