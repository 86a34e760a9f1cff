// The home page: rounds to continue, the games, a way into a party, and what is live now.

import { games, gameTitle, isCrowd, isSolo, modeAbout, openModes, roundTitle, term } from "../lib/catalog.js";
import { every, fill, h, refill } from "../lib/dom.js";
import { t, tOr } from "../lib/i18n.js";
import { loaded, useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { recall } from "../lib/storage.js";
import { link, nameText, setTitle } from "../lib/ui.js";
import { getSessions } from "../net/http.js";
import { codeForm } from "../party/code.js";

useStyles("css/home.css");

const POLL_MS = 3000;
const LIVE_SHOWN = 8;

/** @type {Page} */
export async function open(main, _path, signal) {
  const live = h("div", "live");
  async function poll() {
    const sessions = await getSessions(LIVE_SHOWN).catch(() => null);
    refill(live, sessions, () =>
      sessions?.length
        ? h("ul", "", sessions.map(liveRow))
        : h("p", "empty", t(sessions ? "live.none" : "error.offline")),
    );
  }
  poll();
  // Rounds to continue go above the games, which must not jump when they arrive.
  const unfinished = recall("token") && (await unfinishedRounds(signal));
  if (signal.aborted) return;
  every(POLL_MS, signal, poll);
  setTitle(t("home.title"));
  const liveHeading = h("div", "heading", h("h2", "", t("live")), link("#/tv", [icon("screen"), t("tv")]));
  fill(
    main,
    h("div", "page home", [
      h("div", "hero", h("div", "", h("h1", "", t("home.title")), h("p", "muted", t("home.about"))), codeForm()),
      unfinished,
      h("div", "games", partyCard(), crowdCard()),
      h("div", "games", games.map(gameCard)),
      h("section", "card", liveHeading, live),
      h("p", "row", link("#/privacy", t("privacy"))),
    ]),
  );
}

/** @param {AbortSignal} signal */
async function unfinishedRounds(signal) {
  const { unfinishedList } = await loaded(import("../session/unfinished.js"));
  return unfinishedList(signal);
}

/** @param {Server.Game} info */
function gameCard(info) {
  const { game, about } = info;
  const modes = openModes(info);
  // A poster is optional.
  const poster = h("img", {
    src: new URL(`../games/${game}.svg`, import.meta.url),
    alt: "",
    onerror: () => poster.remove(),
  });
  const rows = modes.map((listed, index) => {
    const { mode } = listed;
    const action = isSolo(listed) ? [icon("play"), t("play")] : [icon("person"), t("match")];
    const words = h("span", "", h("b", "", term(mode)), h("small", "muted", modeAbout({ game, mode })));
    return h(
      "li",
      "",
      h("a", { href: `#/play/${game}/${mode}` }, words, h("span", `button ${index ? "" : "primary"}`, action)),
    );
  });
  return h(
    "section",
    "card game",
    h(
      "a",
      { class: "poster", href: `#/play/${game}/${modes[0].mode}`, "aria-label": `${t("play")} ${gameTitle(game)}` },
      poster,
    ),
    h("div", "", h("h2", "", gameTitle(game)), h("p", "muted", tOr(`server.${game}.about`, about))),
    h("ul", "modes", rows),
  );
}

function partyCard() {
  const hosts = games
    .filter(({ modes }) => !modes.every(isSolo))
    .map(({ game }) => link(`#/host/${game}`, t("party.host", { game: gameTitle(game) })));
  const words = h("div", "", h("h2", "", t("party")), h("p", "", t("party.about")));
  return h("section", "card party", words, h("div", "row", hosts));
}

function crowdCard() {
  const hosts = games
    .filter(({ modes }) => modes.some(isCrowd))
    .map(({ game }) => link(`#/host/${game}/crowd`, roundTitle({ game, mode: "crowd" })));
  const words = h("div", "", h("h2", "", t("crowd")), h("p", "", t("crowd.about")));
  return hosts.length > 0 && h("section", "card party crowds", words, h("div", "row", hosts));
}

/** @param {Server.Listing} listing */
function liveRow(listing) {
  const { session, status, players, spectators, unseated } = listing;
  const heads = players.filter(({ team }) => !team).length + unseated;
  const who = players.length === 1 && !players[0].team ? nameText(players[0], []) : t("players", { n: heads });
  const facts = [t(`status.${status}`), who, spectators && t("watching", { n: spectators })];
  return h(
    "li",
    status,
    h("span", "", h("b", "", roundTitle(listing)), h("small", "muted", facts.filter(Boolean).join(" · "))),
    listing.open && link(`#/join/${session}`, t("join")),
    link(`#/watch/${session}`, t("watch")),
  );
}
