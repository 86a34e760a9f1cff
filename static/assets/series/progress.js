// How far a series has got, in words, and the host's buttons for it.

import { t } from "../lib/i18n.js";
import { icon } from "../lib/pixels.js";
import { button, confirmThen, nameText } from "../lib/ui.js";
import { word } from "./words.js";

/** The series, unless it has finished. @param {Session} session */
export const seriesUnderWay = ({ party }) => (party?.series?.status === "finished" ? undefined : party?.series);

/** The round that is in play, or comes next. @param {Server.SeriesProgress} series */
export const roundText = ({ played, rounds }) => word("progress", { n: played + 1, total: rounds });

/** Who won a series that has finished. Points from before it would make that another question. @param {Session} session */
export function winnerText({ party }) {
  const standings = party?.standings ?? [];
  const winners = standings.filter(({ place }) => place === 1);
  if (party?.rounds !== party?.series?.played || winners.length === 0) return word("over");
  if (winners.length > 1) return word("joint", { n: winners.length });
  return word("winner", { name: nameText(winners[0], standings) });
}

/** @param {Context} context */
export function endButton({ send }) {
  return button(word("end"), () => confirmThen(word("end.ask"), word("end"), () => send({ type: "end" })));
}

/** For a series that is under way. The first button keeps its id, and so the focus. @param {Context} context */
export function seriesButtons(context) {
  const isPaused = seriesUnderWay(context.session)?.status === "paused";
  const type = isPaused ? "resume" : "pause";
  const hold = button([icon(isPaused ? "play" : "pause"), t(type)], () => context.send({ type }), "primary");
  hold.id = "series-hold";
  return [hold, endButton(context)];
}
