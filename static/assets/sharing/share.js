// The Share button of end cards and replays: the system's share sheet where there is one, and otherwise a copy.

import { copy } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { recall } from "../lib/storage.js";
import { button } from "../lib/ui.js";
import { get } from "../net/http.js";
import { followedSeat, playerAt } from "../session/state.js";
import { previewLink } from "./links.js";
import { standingsText, textOf } from "./text.js";

/** @typedef {import("./text.js").Shared} Shared */

const page = location.origin + location.pathname;
/** Where others reach the page, once the server has said. That is not `page` for someone on localhost. */
let home = "";

/** @param {() => Shared} describe is called on each press */
export function shareButton(describe) {
  return buttonFor(() => {
    const shared = describe();
    return `${textOf(shared)}\n${linkTo(shared)}`;
  });
}

/** A party's standings have no page of their own, and its code is not for everyone. @param {Session} session */
export const standingsShareButton = (session) => buttonFor(() => `${standingsText(session)}\n${home || page}`);

/** @param {() => string} write gives the text, with its link */
function buttonFor(write) {
  // Asked ahead, since a browser opens its sheet only straight after a press.
  if (!home) findHome();
  let isSharing = false;
  const el = button(t("share"), async () => {
    if (isSharing) return;
    isSharing = true;
    const text = write();
    if (!(await offerSheet(text))) await copy(el, text);
    isSharing = false;
  });
  el.id = "share";
  return el;
}

/**
 * A session's finished round, with the result of the viewer or of the player whom they follow.
 * @type {(session: Session) => Shared}
 */
export function roundOf(session) {
  const { game, mode, ranked, date, replay = "", results = [] } = session;
  const seat = results.length === 1 ? results[0].seat : followedSeat(session);
  const player = seat === null ? undefined : playerAt(session, seat);
  return { replay, game, mode, ranked, results, player, daily: date ? { date } : undefined };
}

async function findHome() {
  const asking = get("invite", { page, address: recall("address") });
  const answer = /** @type {Server.Invite | undefined} */ (await asking.catch(() => {}));
  home = answer?.url ?? "";
}

/** @param {Shared} shared */
function linkTo({ replay, game, results, player }) {
  const path = `r/${replay}`;
  // The server keeps no score for a team, and so has to be told the game.
  if (!player || player.team) return previewLink(home || page, path, { game });
  return previewLink(home || page, path, { player: results.length > 1 && player.id });
}

/** Says whether the sheet opened. Plain HTTP has none, and a frame may be refused it. @param {string} text */
async function offerSheet(text) {
  if (!navigator.share) return false;
  try {
    // The link is part of the text, since some apps take only one of the two.
    await navigator.share({ text });
    return true;
  } catch (error) {
    const wasDismissed = error instanceof DOMException && error.name === "AbortError";
    return wasDismissed;
  }
}
