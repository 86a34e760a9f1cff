// The page inside another site: what a frame may show, and the link with `?embed` that leaves out the top bar.

import { fill, h, need } from "../lib/dom.js";
import { useStyles } from "../lib/load.js";
import { rememberForVisit } from "../lib/storage.js";
import { button } from "../lib/ui.js";
import { word } from "../sharing/words.js";
import { keepGuest } from "./guest.js";
import { resumeRound } from "./resume.js";

useStyles("embed/embed.css");

/**
 * The site around a frame can lay its own buttons over it, and so steer a visitor's clicks. No other page opens in a
 * frame, since it could erase a player, copy their secret or act as the operator. No header can see to that, because
 * the server never learns what follows the #.
 */
const FRAMEABLE = ["home", "play", "replay", "scores", "tv"];

const isFramed = window !== top;
const settings = new URLSearchParams(location.search.toLowerCase());
/** The link that was embedded. A game changes the address, so a reload finds it in the history entry. */
const firstLink = String(history.state?.firstLink ?? location.hash);

/** Whether the top bar is left out. */
export const isBare = settings.has("embed");

/** @type {(hash: string) => string | undefined} */
let pageAt;

/** Runs before the first page opens. @param {typeof pageAt} router gives the file in pages/ that a link opens */
export async function prepare(router) {
  pageAt = router;
  if (isFramed) {
    document.documentElement.classList.add("framed");
    addEventListener("click", leaveFrameIfRefused, { capture: true });
    keepGuest();
  }
  if (!isBare) return;
  document.documentElement.classList.add("bare");
  // With no bar to change these in, the link decides.
  rememberForVisit("muted", settings.get("sound") === "on" ? null : "yes");
  if (settings.get("lang")) rememberForVisit("language", settings.get("lang"));
  addEventListener("hashchange", () => {
    noteFirstLink();
    drawWayBack();
  });
  noteFirstLink();
  const round = await resumeRound(location.hash);
  if (round) history.replaceState({ ...history.state, afresh: location.hash }, "", round);
}

function noteFirstLink() {
  history.replaceState({ ...history.state, firstLink }, "");
}

/** @param {string} hash */
export function refuses(hash) {
  const page = pageAt(hash);
  return isFramed && page !== undefined && !FRAMEABLE.includes(page);
}

/** @param {MouseEvent} click */
function leaveFrameIfRefused({ target }) {
  const link = target instanceof Element && target.closest("a");
  if (!link || !refuses(link.hash)) return;
  link.search = "";
  link.target = "_blank";
}

/** Whoever has gone on to another page, such as the scores, has no top bar to come back by. */
export function drawWayBack() {
  const hasLeft = pageAt(location.hash) !== pageAt(firstLink);
  fill(need(".bar"), hasLeft && button([h("span", { "aria-hidden": "true" }, "‹"), word("frame.back")], goBack));
}

async function goBack() {
  location.hash = (await resumeRound(firstLink)) ?? firstLink;
}
