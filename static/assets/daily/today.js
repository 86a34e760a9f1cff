// Today's challenges on the home page: each is not played, in progress, or over.

import { modeAbout } from "../lib/catalog.js";
import { every, h, refill } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { icon } from "../lib/pixels.js";
import { me } from "../lib/storage.js";
import { link } from "../lib/ui.js";
import { withQuery } from "../net/http.js";
import { getDaily, timeToNext } from "./api.js";

const POLL_MS = 10_000;

export class Today {
  streak = h("p", "eyebrow");
  /** @type {Server.DailyChallenges | undefined} */
  #daily;
  /** By game. @type {Map<string, HTMLElement>} */
  #places = new Map();

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.firstAnswer = this.#poll();
    every(POLL_MS, signal, () => this.#poll());
  }

  /** An element that is kept current. It can be played from before the server has answered. @param {string} game */
  challenge(game) {
    const el = h("div", "challenge");
    this.#places.set(game, el);
    this.#draw();
    return el;
  }

  /** @param {string} session */
  offers(session) {
    return !!this.#daily?.challenges.some((challenge) => challenge.session === session);
  }

  async #poll() {
    this.#daily = await getDaily().catch(() => this.#daily);
    this.#draw();
  }

  #draw() {
    const daily = this.#daily;
    const next = daily ? timeToNext(daily) : "";
    this.streak.textContent = daily?.streak ? t("daily.streak", { n: daily.streak }) : "";
    for (const [game, el] of this.#places) {
      const challenge = daily?.challenges.find((listed) => listed.game === game);
      const { twist, session, result, last_winner } = challenge ?? {};
      refill(el, [twist, session, result, last_winner, result && next], () => [
        h("p", "muted", challenge ? twistLine(challenge) : modeAbout({ game, mode: "daily" })),
        Object.assign(result ? resultLink(result, next) : playLink(game, session), { id: `daily-${game}` }),
      ]);
    }
  }
}

/** @param {Server.DailyChallenge} challenge */
function twistLine({ game, twist, options, last_winner: winner }) {
  return [
    `${modeAbout({ game, mode: "daily", twist })} ${t("daily.minutes", { n: Number(options.seconds) / 60 })}`,
    winner && [" ", h("a", { href: `#/replay/${winner.replay}` }, t("daily.last"))],
  ];
}

/** @type {(game: string, session?: string | null) => HTMLElement} */
function playLink(game, session) {
  const href = session ? `#/join/${session}` : `#/play/${game}/daily`;
  return link(href, [icon("play"), t(session ? "continue" : "daily.play")], "primary large");
}

/** @type {(result: Server.DailyResult, next: string) => HTMLElement} */
function resultLink({ game, mode, score, standing, bot }, next) {
  const rank = standing ? t("daily.rank", { rank: standing.rank, total: standing.total }) : t("unranked");
  const words = [h("b", "", number(score)), h("span", "", rank, h("small", "", next))];
  return link(withQuery("#/scores", { game, mode, bots: bot, around: standing && me()?.id }), words, "done");
}
