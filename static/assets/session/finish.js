// The end of a solo round: the score, a personal best, the rank and the next player to beat.

import { detailValue, term } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { sound } from "../lib/sound.js";
import { button, link, nameText, say } from "../lib/ui.js";
import { getBoard, withQuery } from "../net/http.js";
import { isHost } from "./room.js";

useStyles("css/finish.css");

/** @type {(table: Table, bestBefore: number | undefined) => Part} */
export function finish(table, bestBefore) {
  const { room, send } = table;
  const { score = 0, details = {} } = room.results?.[0] ?? {};
  const mine = isHost(table);
  const record = mine && room.ranked && bestBefore !== undefined && score > bestBefore;
  const heading = t(record ? "over.record" : "over");
  const standing = h("div", { class: "standing", role: "status" });
  if (!room.stored) fill(standing, t("over.unstored"));
  else if (!room.ranked) fill(standing, t("over.unranked"));
  else
    rank(room, mine).then(
      (lines) => fill(standing, lines),
      () => {},
    );
  if (record) sound("win");
  say(`${heading} ${t("score")} ${score}`);

  const facts = Object.entries(details).map(([name, value]) => `${term(name)} ${detailValue(name, value)}`);
  const actions = [
    mine && button([icon("again"), t("again"), h("kbd", "", "R")], () => send({ type: "again" }), "primary"),
    room.replay && link(`#/replay/${room.replay}`, t("replay")),
    link(withQuery("#/scores", { game: room.game, mode: room.mode }), t("scores")),
  ];
  const el = h(
    "div",
    `card finish ${record ? "record" : ""}`,
    h("h2", "", record && icon("crown"), heading),
    h("p", "final", number(score)),
    h("p", "muted", facts.join(" · ")),
    standing,
    !table.projector && h("div", "row", actions),
  );
  return { el };
}

/** @type {(room: Room, mine: boolean) => Promise<Child>} */
async function rank({ game, mode, players: [player] }, mine) {
  const { scores, total } = await getBoard({ game, mode, around: player.id, limit: 3, bots: player.bot });
  const index = scores.findIndex((row) => row.player.id === player.id);
  if (index < 0) return null;
  const [own, next] = [scores[index], scores[index - 1]];
  const crowd = scores.map((row) => row.player);
  const goal = next ? t("over.next", { name: nameText(next.player, crowd), score: next.score }) : t("over.top");
  return [h("b", "", t("over.rank", { rank: own.rank, total, score: own.score })), mine && h("p", "", goal)];
}
