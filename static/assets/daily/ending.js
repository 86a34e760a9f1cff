// What the end card says of a daily challenge: the rank, where that falls among the day's players, and the streak.

import { h, setVariables } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { getDaily, timeToNext } from "./api.js";
import { word } from "./words.js";

useStyles("daily/daily.css");

/**
 * Gives the lines for the card, and adds to `shared` what Share may say.
 * @type {(session: Session, unlisted: string, shared: import("../sharing/text.js").Daily) => Promise<Child>}
 */
export async function dailyEnding({ game, date, replay }, unlisted, shared) {
  const daily = await getDaily(date);
  const result = daily.challenges.find((challenge) => challenge.game === game)?.result;
  const isToday = daily.date === daily.today;
  const isFirstRound = result && result.replay === replay;
  const standing = isFirstRound ? result.standing : undefined;
  const { streak } = daily;
  const lines = [];
  if (standing) lines.push(standingLines(standing));
  else if (isFirstRound) lines.push(h("p", "", unlisted || t(result.score ? "over.unlisted" : "over.zero")));
  else lines.push(h("p", "", isToday ? unlisted : word("end.past")));
  if (result && !isFirstRound) lines.push(h("p", "", word("end.counted", { score: result.score })));
  const habit = [streak && t("daily.streak", { n: streak }), isToday && timeToNext(daily)];
  lines.push(h("p", "habit", habit.filter(Boolean).join(" · ")));
  Object.assign(shared, { rank: standing?.rank, total: standing?.total, streak });
  return lines;
}

/** @param {Server.DailyStanding} standing */
function standingLines({ rank, total, beaten, spread, band }) {
  const heading = h("b", "", t("daily.rank", { rank, total }));
  if (total === 1) return [heading, h("p", "", word("end.alone"))];
  const most = Math.max(...spread);
  const bars = spread.map((count, index) => setVariables(h("i", index === band ? "own" : ""), { share: count / most }));
  const label = word("end.spread", { counts: spread.join(", "), band: band + 1 });
  return [
    heading,
    h("div", { class: "spread", role: "img", "aria-label": label }, bars),
    h("p", "", word("end.beaten", { percent: Math.floor((100 * beaten) / (total - 1)) })),
  ];
}
