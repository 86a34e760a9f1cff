// The card on which a replay ends: the round's full results.

import { fill, h, refill } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { iconButton, nameTag, nameText } from "../lib/ui.js";
import { word } from "../replay/words.js";
import { detailsLine, whyOver } from "./finish.js";
import { resultsTable } from "./results.js";
import { followedSeat, playerAt } from "./state.js";

useStyles("css/replay.css");

const PROJECTOR_ROWS = 10;

/**
 * Keeps the card up whenever the stage's round is over.
 * @type {(stage: import("./stage.js").Stage, projector?: boolean) => void}
 */
export function showOutcome(stage, projector = false) {
  const { session, overlay } = stage;
  stage.onchange = () => {
    const isOver = session.status === "over";
    refill(overlay, isOver, () => isOver && card(stage, projector));
    showFollowedRow(overlay);
  };
}

/** Not `scrollIntoView`, which in a frame also scrolls the site around it. @param {HTMLElement} overlay */
function showFollowedRow(overlay) {
  const row = overlay.querySelector("[aria-current]");
  const scroller = row?.closest(".scroller");
  if (!row || !scroller) return;
  const overhang = row.getBoundingClientRect().bottom - scroller.getBoundingClientRect().bottom;
  if (overhang > 0) scroller.scrollBy(0, Math.ceil(overhang));
}

/** @type {(stage: import("./stage.js").Stage, projector: boolean) => HTMLElement} */
function card(stage, projector) {
  const { session } = stage;
  const isContest = session.placeOf.size > 0;
  const close = !projector && iconButton("close", t("close"), () => fill(stage.overlay));
  const room = projector ? PROJECTOR_ROWS : undefined;
  const body = isContest ? resultsTable(session, session.following, room) : soloResult(stage);
  return h("div", `card outcome ${isContest ? "contest" : ""}`, [
    h("div", "heading", h("h2", "", isContest ? headline(session) : t("over")), close),
    h("div", { class: "scroller", tabindex: !projector && 0, role: "group", "aria-label": word("results") }, body),
  ]);
}

/** @param {Session} session */
function headline(session) {
  const results = session.results ?? [];
  const result = results.find(({ seat }) => seat === followedSeat(session));
  const player = result && playerAt(session, result.seat);
  if (!player) return word("results");
  return word("placed", { name: nameText(player, session.players), place: result.place, total: results.length });
}

/** @param {import("./stage.js").Stage} stage */
function soloResult({ session, view }) {
  const [player] = session.players;
  return [
    player && nameTag(player),
    h("p", "final", number(session.results?.[0]?.score ?? 0)),
    h("p", "", whyOver(session, view)),
    h("p", "muted", detailsLine(session)),
  ];
}
