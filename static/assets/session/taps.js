// When a tap makes a card or a dialog go away, the second half of a double tap must not land on what was beneath.
// Each module that draws one imports this, which then holds for the whole page.

/** A touch this soon after a tap, and this near to it, is the second half of a double tap. */
const DOUBLE_TAP = { ms: 450, pixels: 40 };

/**
 * The last tap, and the card or dialog that it was on.
 * @type {{event: PointerEvent, cover: Element | null} | undefined}
 */
let last;
/** Whether the press that is now under way is to be ignored. */
let stray = false;

const coverIsGone = () => last?.cover?.isConnected === false;

/** @param {PointerEvent} event */
function repeatsLastTap({ timeStamp, clientX, clientY }) {
  if (!last || timeStamp - last.event.timeStamp > DOUBLE_TAP.ms) return false;
  return Math.hypot(clientX - last.event.clientX, clientY - last.event.clientY) < DOUBLE_TAP.pixels;
}

/** @param {Event} event */
function dropIfStray(event) {
  if (!stray) return;
  event.preventDefault();
  event.stopPropagation();
}

/** @param {PointerEvent} event */
function pointerDown(event) {
  stray = event.pointerType !== "mouse" && coverIsGone() && repeatsLastTap(event);
  dropIfStray(event);
}

/** A mouse counts its own clicks. @param {MouseEvent} event */
function mouseDown(event) {
  if (event.detail > 1 && coverIsGone()) stray = true;
}

/** @param {PointerEvent} event */
function pointerUp(event) {
  dropIfStray(event);
  if (!stray) last = { event, cover: /** @type {Element} */ (event.target).closest(".overlay > *, dialog") };
}

/** @param {MouseEvent} event */
function click(event) {
  const byKey = event.detail === 0;
  if (!byKey) dropIfStray(event);
}

addEventListener("pointerdown", pointerDown, { capture: true });
addEventListener("mousedown", mouseDown, { capture: true });
addEventListener("pointerup", pointerUp, { capture: true });
addEventListener("click", click, { capture: true });
