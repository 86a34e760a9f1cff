// The player's unfinished solo rounds, for the home page. Each can be continued or ended.

import { games, optionsText, roundTitle } from "../lib/catalog.js";
import { every, h, refill } from "../lib/dom.js";
import { number, t, when } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { recall } from "../lib/storage.js";
import { button, confirmThen, errorText, link, toast } from "../lib/ui.js";
import { Connection } from "../net/connection.js";
import { get } from "../net/http.js";
import { withSeed } from "./seeds.js";
import "./taps.js";

useStyles("css/unfinished.css");

/** @typedef {Server.Unfinished} Unfinished */
/** @typedef {Omit<Server.Me, "player">} Rounds */

const POLL_MS = 3000;
const SHOWN = { first: 3, more: 20 };
const PAGE_ROWS = 50;
const END_WAIT_MS = 10_000;
/** Each of these means that the round is gone. */
const ENDED = ["left", "closed", "no_such_session"];

/**
 * Gives the list once it is first drawn, and keeps it current.
 * @param {AbortSignal} signal
 * @param {(session: string) => boolean} isShownElsewhere
 */
export async function unfinishedList(signal, isShownElsewhere) {
  const el = h("section", { class: "unfinished", "aria-label": t("unfinished"), hidden: true });
  let wanted = SHOWN.first;
  /** The server lists a round for a moment after its end. @type {Set<string>} */
  const ended = new Set();

  async function update() {
    const asked = wanted;
    const rounds = await fetchRounds(asked + ended.size + games.length).catch(() => undefined);
    if (!rounds || asked !== wanted) return;
    const open = rounds.unfinished.filter(({ session }) => !ended.has(session) && !isShownElsewhere(session));
    const shown = open.slice(0, wanted);
    const unshown = rounds.total - (rounds.unfinished.length - open.length) - shown.length;
    const rows = () => shown.map((round) => row(round, end));
    el.hidden = shown.length === 0;
    refill(el, [shown, unshown], () => [h("ul", "", rows()), unshown > 0 && moreButton(unshown)]);
  }

  /** @param {number} unshown */
  function moreButton(unshown) {
    const more = button(t("unfinished.more", { n: Math.min(unshown, SHOWN.more) }), () => {
      wanted += SHOWN.more;
      update();
    });
    more.id = "more-unfinished";
    return more;
  }

  /** @param {string} session */
  async function end(session) {
    try {
      await endRound(session);
      ended.add(session);
      await update();
    } catch (error) {
      toast(errorText(error));
    }
  }

  every(POLL_MS, signal, update);
  await update();
  return el;
}

/** The newest `count` rounds, or all if there are fewer. @param {number} count @returns {Promise<Rounds>} */
async function fetchRounds(count) {
  /** @type {Unfinished[]} */
  const unfinished = [];
  for (;;) {
    const query = { limit: Math.min(count - unfinished.length, PAGE_ROWS), offset: unfinished.length };
    const page = /** @type {Rounds} */ (await get("me", query, recall("token") ?? undefined));
    unfinished.push(...page.unfinished);
    const done = page.unfinished.length < query.limit || unfinished.length >= count;
    if (done) return { unfinished, total: page.total };
  }
}

/** Takes the round's seat and leaves it, which ends the round and counts its score. @param {string} session */
function endRound(session) {
  return new Promise((resolve, reject) => {
    const connection = new Connection(
      { type: "join", session },
      ({ type }) => {
        if (type === "snapshot") connection.send({ type: "leave" });
      },
      (code, message) => (ENDED.includes(code) ? resolve(undefined) : reject({ code, message })),
    );
    setTimeout(() => {
      connection.close();
      reject(new Error("no answer"));
    }, END_WAIT_MS);
  });
}

/** @type {(round: Unfinished, end: (session: string) => void) => HTMLElement} */
function row(round, end) {
  const { session, score, at } = round;
  const title = roundTitle(round);
  const facts = score === undefined ? when(at) : `${t("score")} ${number(score)} · ${when(at)}`;
  const words = h("span", "", `${t("continue")} ${title}`, h("small", "", facts), h("small", "", rulesOf(round)));
  const ask = () => confirmThen(t("unfinished.ask", { game: title }), t("end.short"), () => end(session));
  const ender = button(t("end.short"), ask);
  ender.id = `end-${session}`;
  ender.setAttribute("aria-label", `${t("end.short")} ${title}, ${facts}`);
  return h("li", "", link(`#/join/${session}`, [icon("play"), words]), ender);
}

/** The options that a round has, in words. @param {Unfinished} round */
function rulesOf({ session, options, date, practice, rematch }) {
  if (rematch) return t("unfinished.rematch");
  if (date) return practice ? `${t("practice")} · ${date}` : date;
  return optionsText(withSeed(options, session));
}
