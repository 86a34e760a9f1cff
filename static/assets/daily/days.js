// A player's daily challenges, for their page.

import { gameTitle } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { replayColumn, scoreColumns, table } from "../lib/table.js";
import { link } from "../lib/ui.js";
import { withQuery } from "../net/http.js";
import { challengesOn } from "./board.js";
import { dayText, word } from "./words.js";

useStyles("daily/daily.css");

/** @param {Server.Profile} profile */
export function daysCard({ player, days, days_played, streak }) {
  const facts = [streak && t("daily.streak", { n: streak }), word("days.played", { n: days_played })];
  const rows = table(days, () => false, [
    { title: word("board.date"), kind: "who", cell: (round) => boardLink(round, player.id) },
    { title: t("game"), cell: (round) => gameTitle(round.game) },
    scoreColumns()[0],
    replayColumn(() => player.id),
  ]);
  return h("section", "card days", [
    h("div", "heading", h("h2", "", word("days")), h("p", "eyebrow", facts.filter(Boolean).join(" · "))),
    lastWinners(),
    rows,
  ]);
}

/** @type {(round: Server.Played, player: string) => HTMLElement} */
function boardLink({ game, mode, date, bot }, player) {
  const href = withQuery("#/scores", { game, mode, date, bots: bot, around: player });
  return h("a", { href }, dayText(date ?? ""));
}

/** It stays empty if there are none, or the server does not say. */
function lastWinners() {
  const el = h("div", "row");
  /** @param {Server.DailyChallenge} challenge */
  const winnerLink = ({ game, last_winner: winner }) =>
    winner && link(`#/replay/${winner.replay}`, [icon("crown"), word("days.winner", { game: gameTitle(game) })]);
  challengesOn("").then(
    (daily) => fill(el, daily?.challenges.map(winnerLink)),
    () => {},
  );
  return el;
}
