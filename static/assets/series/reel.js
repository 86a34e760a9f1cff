// Replays a series' rounds one after another, at a speed that people can follow however fast they were played.

import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { sleep } from "../lib/sleep.js";
import { nameText } from "../lib/ui.js";
import { loadPlayback } from "../session/playback.js";
import { playerAt } from "../session/state.js";
import { latestRounds } from "./rounds.js";
import { word } from "./words.js";

/** A longer round is shown from this long before its end. */
const LONGEST_MS = 25_000;
const RESULT_MS = 3000;
const RETRY_MS = 1000;
/** When no new round has come, it chooses among this many of the last. */
const RECENT_ROUNDS = 10;

/** @param {Session} session a replay's, at its end */
function resultText(session) {
  const winners = (session.results ?? []).filter(({ place }) => place === 1);
  const winner = winners.length === 1 && playerAt(session, winners[0].seat);
  if (!winner) return t("results.joint", { n: winners.length });
  return t("results.winner", { name: nameText(winner, session.players) });
}

export class Reel {
  /** Those in the replay that is on screen. @type {Player[]} */
  players = [];
  onchange = () => {};

  #screen = h("div", "screen");
  #caption = h("p", "", word("replay.none"));
  #link = h("a", { target: "_blank", hidden: true }, word("replay.open"));
  el = h("div", "reel", this.#screen, h("div", "heading", this.#caption, this.#link));
  /** Aborts when the replay on screen is done with. */
  #showing = new AbortController();
  /** The number of the newest round that has been shown. */
  #newest = 0;

  /** @param {Context} context */
  constructor(context) {
    this.context = context;
  }

  /** @param {AbortSignal} signal */
  async run(signal) {
    signal.addEventListener("abort", () => this.#showing.abort());
    while (!signal.aborted) {
      this.#showing = new AbortController();
      const { signal: done } = this.#showing;
      // A round that cannot be had now is no reason to stop.
      const wasShown = await this.#showNext(done).catch(() => false);
      await sleep(wasShown ? RESULT_MS : RETRY_MS, done);
      this.#showing.abort();
    }
  }

  /** Takes the replay off the screen at once, and goes on to another. */
  skip() {
    fill(this.#screen);
    fill(this.#caption);
    this.players = [];
    this.#showing.abort();
  }

  /** The newest round if it is new, and otherwise any recent one of this series. */
  async #choose() {
    const { code, party } = this.context.session;
    const played = party?.series?.played ?? 0;
    if (played === 0) return undefined;
    const { rounds } = await latestRounds(code, Math.min(played, RECENT_ROUNDS));
    if (rounds[0]?.round === this.#newest) return rounds[Math.floor(Math.random() * rounds.length)];
    this.#newest = rounds[0]?.round;
    return rounds[0];
  }

  /** Says whether there was a round to show. @param {AbortSignal} done */
  async #showNext(done) {
    const round = await this.#choose();
    if (!round || done.aborted) return false;
    const playback = await loadPlayback(round.replay, done);
    if (done.aborted) return false;
    const { board, session } = playback.stage;
    fill(this.#screen, board);
    fill(this.#caption, word("replay.playing"));
    this.#link.href = `#/replay/${round.replay}`;
    this.#link.hidden = !!this.context.projector;
    playback.jump(playback.positionBeforeEnd(LONGEST_MS));
    this.players = session.players.filter(({ removed }) => !removed);
    this.onchange();
    await playback.playToEnd();
    if (!done.aborted) fill(this.#caption, resultText(session));
    return true;
  }
}
