// The home page: today's challenges and the other modes, rounds to continue, a way into a party, and what is live now.

import { Today } from "../daily/today.js";
import { games, gameTitle, isCrowd, isDaily, isSolo, modeAbout, openModes, roundTitle, term } from "../lib/catalog.js";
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
  const today = new Today(signal);
  // What is under the rounds to continue must not jump when they arrive.
  const unfinished = recall("token") && (await unfinishedRounds(signal, today));
  if (signal.aborted) return;
  every(POLL_MS, signal, poll);
  setTitle(t("home.title"));
  const liveHeading = h("div", "heading", h("h2", "", t("live")), link("#/tv", [icon("screen"), t("tv")]));
  fill(
    main,
    h("div", "page home", [
      h("div", "hero", h("h1", "", t("home.title")), codeForm()),
      h("div", "heading today", h("h2", "", t("daily")), today.streak),
      h(
        "div",
        "games",
        games.map((info) => gameCard(info, today)),
      ),
      unfinished,
      partyCard(),
      h("section", "card", liveHeading, live),
      h("p", "row", link("#/privacy", t("privacy"))),
    ]),
  );
}

/** @type {(signal: AbortSignal, today: Today) => Promise<HTMLElement>} */
async function unfinishedRounds(signal, today) {
  const [{ unfinishedList }] = await Promise.all([loaded(import("../session/unfinished.js")), today.firstAnswer]);
  return unfinishedList(signal, (session) => today.offers(session));
}

/** @type {(info: Server.Game, today: Today) => HTMLElement} */
function gameCard(info, today) {
  const { game } = info;
  const modes = openModes(info);
  const daily = modes.find(isDaily);
  const href = `#/play/${game}/${(daily ?? modes[0]).mode}`;
  // A poster is optional.
  const poster = h("img", {
    src: new URL(`../games/${game}.svg`, import.meta.url),
    alt: "",
    onerror: () => poster.remove(),
  });
  const others = modes.filter((mode) => mode !== daily).map((mode) => modeLink(game, mode));
  return h("section", "card game", [
    h("a", { class: "poster", href, "aria-label": `${t("play")} ${gameTitle(game)}` }, poster),
    h("h3", "", gameTitle(game)),
    daily ? today.challenge(game) : h("p", "muted", tOr(`server.${game}.about`, info.about)),
    h("div", { class: "modes", role: "group", "aria-label": `${gameTitle(game)}: ${t("home.more")}` }, others),
  ]);
}

/** @type {(game: string, info: Server.Mode) => HTMLElement} */
function modeLink(game, info) {
  const { mode } = info;
  const el = link(`#/play/${game}/${mode}`, [!isSolo(info) && icon("person"), term(mode)]);
  el.title = modeAbout({ game, mode });
  return el;
}

function partyCard() {
  const parties = games
    .filter(({ modes }) => !modes.every(isSolo))
    .map(({ game }) => link(`#/host/${game}`, t("party.host", { game: gameTitle(game) })));
  const crowds = games
    .filter(({ modes }) => modes.some(isCrowd))
    .map(({ game }) => link(`#/host/${game}/crowd`, roundTitle({ game, mode: "crowd" })));
  /** @type {(name: string, links: HTMLElement[]) => Child} */
  const offer = (name, links) =>
    links.length > 0 &&
    h("div", "stack", h("div", "", h("h2", "", t(name)), h("p", "", t(`${name}.about`))), h("div", "row", links));
  return h("section", "card party games", offer("party", parties), offer("crowd", crowds));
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
