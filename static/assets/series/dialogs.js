// The dialogs with a party's ratings, and with every round that it has played.

import { roundTitle } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { table } from "../lib/table.js";
import { button, dialog, errorText, iconLink, link, nameTag } from "../lib/ui.js";
import { Ratings } from "./ratings.js";
import { latestRounds } from "./rounds.js";
import { word } from "./words.js";

const ROUNDS_A_PAGE = 20;

/** @param {Context} context */
export function ratingsDialog(context) {
  const ratings = new Ratings(context);
  const closed = new AbortController();
  const el = dialog(word("ratings"), ratings.el);
  el.classList.add("wide");
  el.addEventListener("close", () => closed.abort());
  ratings.follow(closed.signal);
}

/** The party stays on this tab. @type {typeof iconLink} */
const newTabLink = (href, picture, label) => Object.assign(iconLink(href, picture, label), { target: "_blank" });

/** @param {Server.PlayedRound[]} rounds */
function roundsTable(rounds) {
  /** @param {Server.PlayedRound} round */
  const winners = ({ places }) => places.filter(({ place }) => place === 1).map((winner) => nameTag(winner, places));
  return table(rounds, () => false, [
    { title: "#", kind: "rank", cell: ({ round }) => number(round) },
    { title: word("list.first"), kind: "who", cell: (round) => h("div", "row", winners(round)) },
    { title: t("mode"), kind: "minor", cell: roundTitle },
    {
      title: t("replay"),
      kind: "action",
      cell: ({ round: n, replay }) => [
        newTabLink(`#/replay/${replay}`, "play", word("list.replay", { n })),
        " ",
        newTabLink(`#/tv/replay/${replay}`, "screen", word("list.project", { n })),
      ],
    },
  ]);
}

/** @param {Context} context */
export function roundsDialog({ session }) {
  const list = h("div");
  const later = button(word("list.later"), () => turnTo(skip - ROUNDS_A_PAGE));
  const earlier = button(word("list.earlier"), () => turnTo(skip + ROUNDS_A_PAGE));
  const csv = link(`sessions/${session.code}/rounds?format=csv`, word("list.csv"));
  csv.download = "";
  let skip = 0;

  /** @param {number} newSkip */
  async function turnTo(newSkip) {
    skip = Math.max(0, newSkip);
    try {
      const { total, rounds } = await latestRounds(session.code, ROUNDS_A_PAGE, skip);
      later.disabled = skip === 0;
      earlier.disabled = skip + ROUNDS_A_PAGE >= total;
      fill(list, roundsTable(rounds));
    } catch (error) {
      fill(list, h("p", { class: "refusal", role: "alert" }, errorText(error)));
    }
  }

  dialog(word("list"), h("div", "row", later, earlier, csv), list);
  turnTo(0);
}
