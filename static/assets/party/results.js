// A party after a round: who won it, its results and the standings.

import { teamsCard } from "../crowd/teams.js";
import { roundTitle } from "../lib/catalog.js";
import { h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { icon } from "../lib/pixels.js";
import { sound } from "../lib/sound.js";
import { me } from "../lib/storage.js";
import { button, link, nameText, say } from "../lib/ui.js";
import { withQuery } from "../net/http.js";
import { seriesButtons, seriesUnderWay, winnerText } from "../series/progress.js";
import { word } from "../series/words.js";
import { resultsTable } from "../session/results.js";
import { benched, isHost, isWatching, playerAt, secondsLeft, steeredSeat } from "../session/state.js";
import { roundOf, shareButton } from "../sharing/share.js";
import { lineNotice } from "./line.js";
import { card, leaveButton, PROJECTOR_ROWS, peopleButton, sheet } from "./sheet.js";
import { podiumButton, standingsCard } from "./standings.js";

/** @param {Session} session */
const ownResult = (session) => session.results?.find(({ seat }) => seat === steeredSeat(session));

/** @param {Session} session */
function headline(session) {
  if (session.party?.series?.status === "finished") return winnerText(session);
  const winners = (session.results ?? []).filter(({ place }) => place === 1);
  if (winners.length > 1) return t("results.joint", { n: winners.length });
  const winner = winners.length === 1 && playerAt(session, winners[0].seat);
  if (!winner) return t("over");
  if (winner.seat === session.seat) return t("results.won");
  if (winner.team) return t(winner.seat === session.team ? "team.won" : "team.winner", { name: winner.name });
  return t("results.winner", { name: nameText(winner, session.players) });
}

/** @param {Session} session */
function headingOf(session) {
  const own = ownResult(session);
  const series = session.party?.series;
  const progress = series && word("progress", { n: series.played, total: series.rounds });
  return [
    h("p", "eyebrow", roundTitle(session), progress && ` · ${progress}`),
    h("h1", "", headline(session)),
    own && h("p", "muted", t("results.place", { place: own.place, total: session.results?.length ?? 1 })),
    !session.stored && h("p", "advice", t("over.unstored")),
  ];
}

/** What comes next, unless the host decides that. @param {Context} context */
function nextText(context) {
  if (seriesUnderWay(context.session)?.status === "paused") return word("paused");
  const n = secondsLeft(context.session, "next_ms");
  if (n !== undefined) return t("next.in", { n });
  if (seriesUnderWay(context.session)) return word("wait.players");
  if (isHost(context)) return "";
  return t(!isWatching(context) && benched(context.session)?.play ? "late.next" : "await.next");
}

/** @param {Context} context */
function hostActions(context) {
  const { session, send } = context;
  if (seriesUnderWay(session)) return [button(word("next"), () => send({ type: "start" })), seriesButtons(context)];
  const rematch = () => {
    send({ type: "again" });
    send({ type: "start" });
  };
  return [
    button([icon("play"), t("again")], rematch, "primary"),
    button(t("results.change"), () => send({ type: "again" })),
    podiumButton(context),
  ];
}

/** @param {Context} context @returns {Part} */
export function results(context) {
  const { session, projector } = context;
  if (ownResult(session)?.place === 1) sound("win");

  const you = projector ? null : (playerAt(session, session.team ?? -1) ?? me())?.id;
  let spoken = "";
  const heading = h("div");
  const hint = h("p", "muted");
  const hostRow = h("div", "row");
  const round = h("div");
  const standings = standingsCard(context);
  const teams = teamsCard(context);
  const line = lineNotice(context);
  const replayAddress = withQuery(`#/replay/${session.replay}`, { player: ownResult(session) && you });
  const replay = !projector &&
    session.replay && [link(replayAddress, t("replay")), shareButton(() => roundOf(session))];
  const page = sheet(context, "results timed", {
    heading,
    actions: [hint, hostRow, peopleButton(context), leaveButton(context)],
    body: [line.el, h("div", "columns", card(t("results.round"), replay, round), teams.el, standings.el)],
  });

  function update() {
    // Removing a player changes the results, even now.
    const outcome = [session.results, session.players];
    const { series, standings: totals } = session.party ?? {};
    refill(hostRow, series?.status, () => isHost(context) && hostActions(context));
    refill(heading, [outcome, series, totals], () => headingOf(session));
    if (spoken !== headline(session)) {
      spoken = headline(session);
      say(spoken);
    }
    refill(round, outcome, () => resultsTable(session, you, projector ? PROJECTOR_ROWS : undefined));
    refill(hint, nextText(context), () => nextText(context));
    for (const part of [standings, teams, line, page]) part.update();
    // A crowd's tally is on its teams.
    if (session.beat_ms) standings.el.hidden = true;
  }
  return { el: page.el, update };
}
