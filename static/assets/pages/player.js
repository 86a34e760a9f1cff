// A player's page: bests, a chart and recent games. On their own, also their name and identity.

import { roundTitle } from "../lib/catalog.js";
import { fill, h, svg } from "../lib/dom.js";
import { choice, copyButton, nameForm } from "../lib/forms.js";
import { number, t, when } from "../lib/i18n.js";
import { lineForm } from "../lib/line.js";
import { useStyles } from "../lib/load.js";
import { me, recall, setIdentity } from "../lib/storage.js";
import { replayColumn, table } from "../lib/table.js";
import { link, nameTag, setTitle } from "../lib/ui.js";
import { get, withQuery } from "../net/http.js";
import { identify } from "../net/identity.js";

useStyles("css/tables.css", "css/forms.css");

const CHART = { width: 600, height: 130, mostStep: 40 };

/** @type {Page} */
export async function open(main, [, asked], signal) {
  const id = asked || (me() ?? (await newcomer())).id;
  const own = id === me()?.id ? me() : undefined;
  const { player, bests, recent } = await /** @type {Promise<Server.Profile>} */ (get(`players/${id}`)).catch(
    (error) => {
      // The server knows a player only from their first game.
      if (own && error.code === "not_found") return { player: own, bests: [], recent: [] };
      throw error;
    },
  );
  if (signal.aborted) return;
  history.replaceState(null, "", `#/player/${id}`);
  const heading = h("h1");
  /** @param {Person} person */
  const showName = (person) => {
    setTitle(person.name);
    fill(heading, nameTag(person));
  };
  showName(player);
  /** @param {string} name */
  const rename = (name) => identify({ name }).then(showName);
  const nothing = h("div", "card empty", h("h2", "", t("player.none")), own && link("#/", t("play"), "primary"));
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
          { class: "bests", "aria-label": t("player.bests") },
          bests.map((best) => bestCard(best, id)),
        ),
      recent.length ? [progress(recent), recentGames(recent)] : nothing,
      own && identityCard(),
    ]),
  );
}

function newcomer() {
  setIdentity(null);
  return identify();
}

/** @type {(best: Server.Best, id: string) => HTMLElement} */
function bestCard(best, id) {
  const href = withQuery("#/scores", { game: best.game, mode: best.mode, bots: best.bot, around: id });
  const rank = t("player.rank", { rank: best.rank, total: best.total });
  return h(
    "li",
    "",
    h("a", { href, class: "card" }, h("span", "eyebrow", roundTitle(best)), h("b", "", number(best.score)), rank),
  );
}

/** Scores of different modes do not compare, so the chart shows one at a time. @param {Server.Played[]} recent */
function progress(recent) {
  const titles = [...new Set(recent.map(roundTitle))];
  const plot = h("div");
  /** @param {string} index */
  const draw = (index) => {
    const scores = recent.filter((game) => roundTitle(game) === titles[Number(index)]).map((game) => game.score);
    fill(plot, chart(scores.reverse()));
  };
  draw("0");
  const picker = choice(
    "chart",
    t("mode"),
    titles.map((title, index) => [String(index), title]),
    "0",
    draw,
  );
  return h("section", "card", h("div", "heading", h("h2", "", t("player.progress")), picker), plot);
}

/** @param {number[]} scores oldest first */
function chart(scores) {
  const { width, height, mostStep } = CHART;
  const [best, step] = [Math.max(...scores), Math.min(mostStep, width / scores.length)];
  const bars = scores.map((score, index) => {
    const tall = Math.max(2, (height * score) / (best || 1));
    const box = { x: index * step, y: height - tall, width: step * 0.8, height: tall, rx: 2 };
    return svg("rect", { ...box, class: score === best ? "top" : "" }, svg("title", {}, number(score)));
  });
  const label = t("player.chart", { n: scores.length, best });
  const attributes = { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", class: "chart", role: "img" };
  return [svg("svg", { ...attributes, "aria-label": scores.join(", ") }, bars), h("p", "muted", label)];
}

/** @param {Server.Played[]} recent */
function recentGames(recent) {
  /** @param {Server.Played} game */
  const title = (game) => [roundTitle(game), !game.ranked && h("small", "muted", ` ${t("unranked")}`)];
  const games = table(recent, () => false, [
    { title: t("game"), kind: "who", cell: title },
    { title: t("score"), kind: "strong", cell: (game) => number(game.score) },
    { title: t("when"), kind: "minor", cell: (game) => when(game.at) },
    replayColumn(),
  ]);
  return h("section", "card", h("h2", "", t("player.recent")), games);
}

function identityCard() {
  // The token stays in the fragment, which a browser never sends to a server.
  const secret = () => `${location.origin}${location.pathname}#/identity/${recall("token")}`;
  const paste = lineForm(t("identity.paste"), { type: "password" }, t("identity.use"), (text) => {
    location.hash = `#/identity/${text.trim().split("/").at(-1)}`;
  });
  const copy = h("div", "row", copyButton(t("identity.copy"), secret));
  return h("section", "card", h("h2", "", t("identity")), h("p", "muted", t("identity.about")), copy, paste);
}
