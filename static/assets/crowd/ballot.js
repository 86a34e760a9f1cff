// A voter's own vote in this beat, and what their team made of the last one.

import { h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { say } from "../lib/ui.js";
import { steeredSeat } from "../session/state.js";
import { arrow, DIRECTIONS } from "./arrows.js";

/** After these, a vote that was sent may not be held by the server. */
const RESETS = ["snapshot", "status", "over", "error", "moves_unanswered"];

/** How a beat ended for a voter. @typedef {{vote: Dir | undefined, tally: Server.Tally}} Verdict */

export class Ballot {
  /** @type {Dir | undefined} */
  #vote;
  /** Whether the vote was cast since the last beat. */
  #isFresh = false;
  /** @type {Verdict | undefined} */
  #verdict;
  #own = h("p", "own-vote");
  #outcome = h("p", "verdict");

  el = h("div", "ballot", this.#own, this.#outcome);

  /** @param {Session} session @param {Send} send */
  constructor(session, send) {
    this.session = session;
    this.send = send;
  }

  /** A held key therefore votes once in each beat. @param {Dir} dir */
  cast(dir) {
    if (dir === this.#vote) return;
    this.#vote = dir;
    this.#isFresh = true;
    this.send({ type: "move", dir });
  }

  /** @param {Incoming} message */
  follow(message) {
    if (message.type === "beat") {
      const tally = message.tallies.find(({ seat }) => seat === steeredSeat(this.session));
      if (tally) this.#endBeat(tally);
    } else if (RESETS.includes(message.type)) {
      this.#vote = undefined;
      this.#verdict = undefined;
    }
  }

  /** @param {Server.Tally} tally */
  #endBeat(tally) {
    const vote = this.#vote;
    // A vote that is not in the tally crossed the beat on its way, and counts in the next.
    const wasLate = vote !== undefined && this.#isFresh && tally[vote] === 0;
    this.#verdict = { vote: wasLate ? undefined : vote, tally };
    this.#vote = wasLate ? vote : undefined;
    this.#isFresh = false;
    // A screen reader could not keep up with every beat.
    if (this.#verdict.vote) say(this.#words(this.#verdict));
  }

  /** @param {Verdict} verdict */
  #words({ vote, tally: { played } }) {
    if (!played) return t("vote.still");
    if (!vote || this.session.team === undefined) return t("vote.played", { dir: t(played) });
    return t(vote === played ? "vote.agreed" : "vote.outvoted", { dir: t(played) });
  }

  /** @param {HTMLElement} controls holds the direction buttons */
  draw(controls) {
    const vote = this.#vote;
    const verdict = this.#verdict;
    const played = verdict?.tally.played;
    this.el.hidden = steeredSeat(this.session) === null;
    this.#outcome.classList.toggle("agreed", !!played && played === verdict?.vote);
    refill(this.#own, vote ?? "", () => (vote ? [arrow(vote), t("vote.yours", { dir: t(vote) })] : t("vote.now")));
    refill(this.#outcome, verdict ?? "", () => verdict && [played && arrow(played), this.#words(verdict)]);
    for (const dir of DIRECTIONS) {
      controls.querySelector(`.pad .${dir}`)?.setAttribute("aria-pressed", String(dir === vote));
    }
  }
}
