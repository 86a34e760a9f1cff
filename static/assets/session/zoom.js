// Keeps a round from being stuck under a pinch zoom, since the stage takes every touch for the game.

import { need } from "../lib/dom.js";

/** A browser needs a few frames to act on a new limit. */
const LIMIT_MS = 300;

const viewport = /** @type {HTMLMetaElement} */ (need('meta[name="viewport"]'));
const usual = viewport.content;
const isZoomed = () => (visualViewport?.scale ?? 1) > 1.01;

/** Returns to the normal scale. Only a limit on zooming can do that, so one is set for a moment. */
export function resetZoom() {
  if (!isZoomed()) return;
  viewport.content = `${usual}, maximum-scale=1`;
  setTimeout(() => viewport.setAttribute("content", usual), LIMIT_MS);
}

/** Some browsers ignore the limit. While the page is zoomed, stage.css lets a pinch through. */
function markZoom() {
  document.documentElement.classList.toggle("zoomed", isZoomed());
}

visualViewport?.addEventListener("resize", markZoom);
markZoom();
