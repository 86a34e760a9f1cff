// Draws a list of players or scores, each with a box to tick.

import { roundTitle } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { duration, number, t, when } from "../lib/i18n.js";
import { iconButton, iconLink, nameTag, nameText } from "../lib/ui.js";
import { word } from "./words.js";

/**
 * @param {Server.AdminRow[]} rows
 * @param {(ticked: Server.AdminRow[]) => void} onTick
 * @param {(player: Server.Identity) => void} showGames
 */
export function rowList(rows, onTick, showGames) {
  const crowd = rows.map((row) => row.player);
  const boxes = rows.map(() => h("input", { type: "checkbox", onchange: tickOne }));
  const all = h("input", { type: "checkbox", onchange: tickAll });

  function tell() {
    const ticked = rows.filter((_, index) => boxes[index].checked);
    all.checked = ticked.length === rows.length;
    onTick(ticked);
  }

  /** The toolbar must not come up over the row that called it. @this {HTMLElement} */
  function tickOne() {
    tell();
    this.closest("li")?.scrollIntoView({ block: "nearest" });
  }

  function tickAll() {
    for (const box of boxes) box.checked = all.checked;
    tell();
  }

  const items = rows.map((row, index) => {
    const about = h("span", "entry", h("b", "", nameTag(row.player, crowd)), facts(row), tags(row));
    const gamesLabel = word("games.of", { name: nameText(row.player, crowd) });
    const games = iconButton("person", gamesLabel, () => showGames(row.player));
    return h("li", "", h("label", "", boxes[index], about), row.score && replayLink(row.score), games);
  });
  return [
    h("div", "heading", h("label", "toggle", all, word("select.all")), h("small", "muted", word("select.hint"))),
    h("ul", "entries", items),
  ];
}

/** @param {Server.AdminScore} score */
const replayLink = ({ replay, score }) => iconLink(`#/replay/${replay}`, "play", t("replay.of", { score }));

/** @param {Server.AdminRow} row */
function facts({ score, named_at }) {
  const named = named_at && h("small", "muted", word("named", { when: when(named_at) }));
  if (!score) return named;
  const rank = score.rank && ` · ${word("rank", { rank: score.rank })}`;
  const details = score.play ? playFacts(score.play) : [];
  return [
    h("span", "", h("b", "", number(score.score)), ` · ${roundTitle(score)}`, rank),
    h("small", "muted", [when(score.at), ...details].join(" · ")),
    // A list of top scores has ranks, and is not about names.
    !score.rank && named,
  ];
}

/** @param {Server.Play} play */
function playFacts({ duration_ms, moves, pauses }) {
  const seconds = duration_ms / 1000;
  const facts = [duration(seconds)];
  if (seconds > 0) facts.push(word("pace", { pace: Math.round((10 * moves) / seconds) / 10 }));
  if (pauses > 0) facts.push(word("pauses", { n: pauses }));
  return facts;
}

/** @param {Server.AdminRow} row */
function tags(row) {
  const { score, reports, player } = row;
  const warnings = (score?.play?.odd ?? []).map((oddity) => word(`odd.${oddity}`));
  if (reports?.name) warnings.push(word("reported.name", { n: reports.name }));
  if (reports?.score) warnings.push(word("reported.score", { n: reports.score }));
  const states = [];
  if (row.reset_name) states.push(word("is.reset", { name: nameText({ ...player, name: row.reset_name }, []) }));
  if (score?.hidden) states.push(word("is.hidden"));
  if (score?.ranked === false) states.push(word("is.unranked"));
  if (row.moved_to_bots) states.push(word("is.bot"));
  if (row.barred) states.push(word("is.barred"));
  return h(
    "span",
    "marks",
    warnings.map((text) => h("small", "mark warning", text)),
    states.map((text) => h("small", "mark", text)),
  );
}
