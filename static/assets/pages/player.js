// A player's page: bests, daily challenges, a chart and recent games. On their own, also their name and identity.

import { daysCard } from "../daily/days.js";
import { roundTitle } from "../lib/catalog.js";
import { fill, h, svg } from "../lib/dom.js";
import { choice, copyButton, nameForm } from "../lib/forms.js";
import { number, t, when } from "../lib/i18n.js";
import { lineForm } from "../lib/line.js";
import { useStyles } from "../lib/load.js";
import { me, recall, setIdentity } from "../lib/storage.js";
import { replayColumn, scoreColumns, table } from "../lib/table.js";
import { link, nameTag, setTitle } from "../lib/ui.js";
import { codeOf, get, withQuery } from "../net/http.js";
import { newIdentity, rename, secretLink } from "../net/identity.js";
import { dataCard } from "../privacy/card.js";
import { word } from "./words.js";

useStyles("css/tables.css", "css/forms.css");

const CHART = { width: 600, height: 130, mostStep: 40 };

/** @type {Page} */
export async function open(main, [, asked], signal) {
  const id = asked || (me() ?? (await newcomer())).id;
  const own = id === me()?.id ? me() : undefined;
  const profile = await profileOf(id, own);
  const { player, bests, recent } = profile;
  if (signal.aborted) return;
  history.replaceState(null, "", `#/player/${id}`);
  const heading = h("h1");
  /** @param {Person} person */
  const showName = (person) => {
    setTitle(person.name);
    fill(heading, nameTag(person));
  };
  showName(player);
  if (own) addEventListener("identity", () => showName(me() ?? player), { signal });
  const nothing = h("div", "card empty", h("h2", "", word("player.none")), own && link("#/", t("play"), "primary"));
  fill(
    main,
    h("div", "page narrow", [
      h(
        "div",
        "heading",
        h("div", "profile", h("p", "eyebrow", `${t("player")} #${id.slice(-4)}`), heading),
        own && nameForm(player.name, rename),
      ),
      bests.length > 0 &&
        h(
          "ul",
          { class: "bests", "aria-label": word("player.bests") },
          bests.map((best) => bestCard(best, id)),
        ),
      profile.days.length > 0 && daysCard(profile),
      recent.length ? [progress(recent.filter((game) => !game.date)), recentGames(recent, id)] : nothing,
      own && identityCard(),
      own && dataCard(link("#/privacy", t("privacy"))),
    ]),
  );
}

/** @type {(id: string, own: Person | undefined) => Promise<Server.Profile>} */
async function profileOf(id, own) {
  // With their token, a player also gets their rounds in private parties.
  const token = own && recall("token");
  try {
    return /** @type {Server.Profile} */ (await get(`players/${id}`, {}, token ?? undefined));
  } catch (error) {
    // The server knows a player only from their first game.
    const isUnknown = codeOf(error) === "not_found";
    if (own && isUnknown) return { player: own, bests: [], recent: [], days: [], days_played: 0, streak: 0 };
    throw error;
  }
}

async function newcomer() {
  const identity = await newIdentity();
  setIdentity(identity);
  return identity.player;
}

/** @type {(best: Server.Best, id: string) => HTMLElement} */
function bestCard(best, id) {
  const href = withQuery("#/scores", { game: best.game, mode: best.mode, bots: best.bot, around: id });
  const rank = word("player.rank", { rank: best.rank, total: best.total });
  return h(
    "li",
    "",
    h("a", { href, class: "card" }, h("span", "eyebrow", roundTitle(best)), h("b", "", number(best.score)), rank),
  );
}

/** @param {Server.Played} game */
const seriesOf = (game) => (game.ranked ? roundTitle(game) : `${roundTitle(game)} · ${t("unranked")}`);

/**
 * Scores compare only within a mode and under its usual rules, so the chart shows one such series at a time.
 * @param {Server.Played[]} recent without daily challenges, whose rules differ from day to day
 */
function progress(recent) {
  if (recent.length === 0) return undefined;
  const rankedFirst = [...recent.filter((game) => game.ranked), ...recent.filter((game) => !game.ranked)];
  const titles = [...new Set(rankedFirst.map(seriesOf))];
  const plot = h("div");
  /** @param {string} index */
  const draw = (index) => fill(plot, chart(recent.filter((game) => seriesOf(game) === titles[Number(index)])));
  draw("0");
  const picker = choice(
    "chart",
    t("mode"),
    titles.map((title, index) => [String(index), title]),
    "0",
    draw,
  );
  return h("section", "card", h("div", "heading", h("h2", "", word("player.progress")), picker), plot);
}

/** Unranked games may each have had other rules, so none of them is the best. @param {Server.Played[]} games */
function chart(games) {
  const { width, height, mostStep } = CHART;
  const { ranked } = games[0];
  const scores = games.map((game) => game.score).reverse();
  const best = Math.max(...scores);
  const step = Math.min(mostStep, width / scores.length);
  const bars = scores.map((score, index) => {
    const tall = Math.max(2, (height * score) / (best || 1));
    const box = { x: index * step, y: height - tall, width: step * 0.8, height: tall, rx: 2 };
    return svg("rect", { ...box, class: ranked && score === best ? "top" : "" }, svg("title", {}, number(score)));
  });
  const label = word(ranked ? "player.chart" : "player.chart.unranked", { n: scores.length, best });
  const attributes = { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", class: "chart", role: "img" };
  return [svg("svg", { ...attributes, "aria-label": scores.join(", ") }, bars), h("p", "muted", label)];
}

/** @param {Server.Played} game */
function titleCell(game) {
  const note = game.private ? word("player.private") : t(game.date ? "practice" : "unranked");
  return [roundTitle(game), !game.ranked && h("small", "note muted", note)];
}

/** @type {(recent: Server.Played[], id: string) => HTMLElement} */
function recentGames(recent, id) {
  const games = table(recent, () => false, [
    { title: t("game"), kind: "who", cell: titleCell },
    ...scoreColumns(),
    { title: t("when"), kind: "minor", cell: (game) => when(game.at) },
    replayColumn(() => id),
  ]);
  return h("section", "card", h("h2", "", word("player.recent")), games);
}

function identityCard() {
  const paste = lineForm(word("identity.paste"), { type: "password" }, word("identity.use"), (text) => {
    location.hash = `#/identity/${text.trim().split("/").at(-1)}`;
  });
  const copy = h("div", "row", copyButton(word("identity.copy"), secretLink));
  return h("section", "card", h("h2", "", word("identity")), h("p", "muted", word("identity.about")), copy, paste);
}
