// Says why a result is not on the leaderboard where its player would look for it.

import { t } from "../lib/i18n.js";
import { playerAt } from "./state.js";

/** It is "" for a result that is listed as usual. @type {(session: Session, result: Server.SeatResult) => string} */
export function whyUnlisted(session, { seat, score, board }) {
  if (!session.ranked) return t(`unranked.${session.unranked ?? "options"}`);
  if (board === "bots" && !playerAt(session, seat)?.bot) return t("over.bots");
  if (board !== null) return "";
  return t(score ? "over.unlisted" : "over.zero");
}
