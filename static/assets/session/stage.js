// A round on screen: the game's view with its title, score, clock and standings. Play, projector and replay share it.

import { loadGame, modeAbout, modeInfo, roundTitle } from "../lib/catalog.js";
import { every, fill, h, refill, takeFocus } from "../lib/dom.js";
import { duration, number, t } from "../lib/i18n.js";
import { loaded } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { nameTag, nameText, setTitle } from "../lib/ui.js";
import { lingerOnResult, watchesSoloResult } from "./linger.js";
import {
  emptySession,
  followedSeat,
  playerAt,
  secondsLeft,
  steeredSeat,
  underway,
  updatePlaces,
  updateSession,
} from "./state.js";
import { isOutOfPauses, isVeiled, veilWords } from "./veil.js";
import { resetZoom } from "./zoom.js";

const REDRAW_MS = 200;
const NOTICE_MS = 3000;
const HURRY_SECONDS = 10;

/** @typedef {SeatScore & {place: number}} Ranked */

/** A solo round has no places. @type {(tallies: SeatScore[], session: Session) => Ranked[]} */
function inOrderOfPlace(tallies, session) {
  const counted = tallies.filter(({ seat }) => !playerAt(session, seat)?.removed);
  const ranks = counted.map((tally) => ({ ...tally, place: session.placeOf.get(tally.seat) ?? counted.length }));
  return ranks.sort((a, b) => a.place - b.place || a.seat - b.seat);
}

export class Stage {
  session = emptySession();
  /** @type {View | undefined} */
  view;
  realtime = false;
  /** Set while teams steer by vote. @type {import("../crowd/crowd.js").Crowd | undefined} */
  crowd;
  /** The player's best score in this mode, once known. @type {number | undefined} */
  best;
  /** Called after the session changes. */
  onchange = () => {};

  // The page that owns the stage fills these.
  actions = h("div", "actions");
  controls = h("div", "controls");
  overlay = h("div", "overlay");
  prompt = h("div", "prompt-place");
  health = h("p", { class: "health", role: "status" });
  board = h("div", { class: "view", tabindex: -1 });

  #title = h("div", "title");
  #stats = h("dl", "stats");
  #gain = h("div", { class: "gain", "aria-hidden": "true" });
  #side = h("div", "side", this.prompt, this.controls);
  /** @type {import("./standings.js").Standings | undefined} */
  #standings;
  /** @type {import("../replay/rival.js").Rival | undefined} */
  #rival;
  #notice = h("div", { class: "notice", role: "status" });
  #veil = h("div", { class: "veil", role: "status" });
  #score = 0;
  /** The session has closed, and only its last result is left on screen. */
  #closed = false;
  #game = "";
  /** Messages that wait for a game's view to load. @type {{message: Incoming, instant: boolean}[] | undefined} */
  #held;

  el = h(
    "div",
    "stage",
    h("div", "hud", this.#title, h("div", "figures", this.#stats, this.#gain), this.actions),
    h("div", "field-of-play", this.board, this.#veil, this.#notice, this.health),
    this.overlay,
    this.#side,
  );

  /** @param {AbortSignal} signal @param {Partial<ViewHost>} [host] what the page can offer the view */
  constructor(signal, host) {
    this.signal = signal;
    /** @type {ViewHost} */
    this.host = {
      session: this.session,
      room: this.session,
      send() {},
      rtt: () => 0,
      speed: () => 1,
      notice: this.notice,
      ...host,
    };
    /** Takes each message of a live session. */
    this.receive = lingerOnResult(this.session, (message) => this.show(message), signal);
    resetZoom();
    every(REDRAW_MS, signal, () => this.draw());
    signal.addEventListener("abort", () => this.#unload());
  }

  /** Hands the keys to the board. Its ring is kept for those who reach it with Tab. */
  focus() {
    takeFocus(this.board);
  }

  /** @param {string} text */
  notice = (text) => {
    const line = h("p", "", text);
    fill(this.#notice, text && line);
    setTimeout(() => line.remove(), NOTICE_MS);
  };

  /** The board in words, unless it is hidden. */
  describe() {
    return isVeiled(this.session) ? t("paused.hidden") : (this.view?.describe?.() ?? "");
  }

  /** Whether the stage outlives its session, so that a spectator can read the result. @param {string} reason */
  keepsResult(reason) {
    this.#closed = reason === "closed" && watchesSoloResult(this.session);
    if (this.#closed) this.draw();
    return this.#closed;
  }

  /** @param {Incoming} message @param {boolean} [instant] see `View.apply` */
  show(message, instant = false) {
    if (message.type === "snapshot" && !this.#held && !this.#canShow(message)) this.#load(message);
    if (this.#held) {
      this.#held.push({ message, instant });
      return;
    }
    if (!this.view) return;
    if (message.type === "diff") {
      updatePlaces(this.session, message);
      this.view.apply(message, instant);
      this.#countStep(instant);
    } else if (["blocked", "error", "moves_unanswered"].includes(message.type)) {
      this.view.refused?.(message.type === "blocked");
      this.crowd?.follow(message);
    } else if (message.type === "votes" || message.type === "beat") {
      this.crowd?.follow(message);
    } else {
      const before = { ...this.session };
      updateSession(this.session, message);
      this.#reviseNotice(before);
      if (message.type === "snapshot") this.view.show(message.state);
      if (message.type === "snapshot" && message.rematch) this.#loadRival();
      this.crowd?.follow(message);
      this.view.update?.();
      this.draw();
      this.onchange();
    }
  }

  async #loadRival() {
    const { Rival } = await loaded(import("../replay/rival.js"));
    this.#rival ??= new Rival(this.session);
    await this.#rival.load();
    this.draw();
  }

  /** @param {boolean} instant */
  #countStep(instant) {
    const { rematch } = this.session;
    if (!rematch) return;
    this.session.rematch = { ...rematch, step: rematch.step + 1 };
    if (!instant) this.draw();
  }

  /** @param {Session} before */
  #reviseNotice(before) {
    const { status, players, unranked } = this.session;
    const isRemoved = (/** @type {Player} */ player) => player.removed;
    const someoneRemoved = players.filter(isRemoved).length > before.players.filter(isRemoved).length;
    // A notice is about one stretch of play, and may hold a name.
    if (status !== before.status || someoneRemoved) this.notice("");
    // While the round is paused or over, the veil or the end card says it.
    const playsOn = status === "running" || status === "countdown";
    if (playsOn && unranked === "pauses" && before.unranked !== unranked) this.notice(t("unranked.pauses"));
  }

  /** @param {Snapshot} snapshot */
  #canShow({ game, beat_ms }) {
    return game === this.#game && !!beat_ms === !!this.crowd;
  }

  #unload() {
    this.view?.destroy?.();
    this.crowd?.destroy();
  }

  /** @param {Snapshot} snapshot */
  async #load({ game, beat_ms }) {
    this.#held = [];
    const [module, crowds] = await Promise.all([
      loadGame(game),
      beat_ms ? loaded(import("../crowd/crowd.js")) : undefined,
    ]);
    if (this.signal.aborted) return;
    this.#unload();
    this.board.replaceChildren();
    this.crowd = crowds && new crowds.Crowd(this, this.#side);
    this.view = module.createView(this.board, this.crowd?.viewHost ?? this.host);
    this.realtime = module.realtime ?? false;
    this.#game = game;
    const held = this.#held;
    this.#held = undefined;
    for (const { message, instant } of held) this.show(message, instant);
  }

  draw() {
    if (!this.view) return;
    const { session } = this;
    const several = (modeInfo(session.game, session.mode)?.max_seats ?? 1) > 1;
    const ranks = inOrderOfPlace(this.view.scores(), session);
    const followed = several ? ranks.find(({ seat }) => seat === followedSeat(session)) : ranks[0];
    const isDone = followed?.out || followed?.finished;
    const sidelined = several && steeredSeat(session) !== null && underway(session) && isDone ? followed : undefined;
    this.el.classList.toggle("several", several);
    this.el.classList.toggle("sidelined", !!sidelined);
    this.el.classList.toggle("veiled", isVeiled(session));
    this.el.classList.toggle("dated", !!session.date);
    this.el.classList.toggle("seated", session.seat !== null);
    if (this.el.dataset.status !== session.status) this.el.dataset.status = session.status;
    this.#rival?.draw();
    this.#drawTitle(several);
    this.#drawStats(followed, several ? ranks.length : 0);
    this.#drawStandings(several ? ranks : [], sidelined);
    const { status, ranked, unranked, pauses_left } = session;
    refill(this.#veil, [status, ranked, unranked, pauses_left], () => veilWords(session));
  }

  /** @param {boolean} several */
  #drawTitle(several) {
    const { session } = this;
    const watched = session.seat === null && playerAt(session, several ? (followedSeat(session) ?? -1) : 0);
    const hasGone = watched && session.party && (this.#closed || !watched.connected);
    const outOfPauses = isOutOfPauses(session);
    const watching = t("watching", { n: session.spectators ?? 0 });
    const { game, mode, ranked } = session;
    const series = session.party?.series;
    const round = series && t("round", { n: `${series.played + 1}/${series.rounds}` });
    refill(this.#title, [game, mode, round, ranked, watching, watched, hasGone, outOfPauses, !this.#rival], () => {
      setTitle(roundTitle(session));
      const chips = [
        round && h("span", "", round),
        !session.ranked && h("span", "", t(session.date ? "practice" : "unranked")),
        session.date && h("span", "", session.date),
        this.#rival?.goal,
        outOfPauses && h("span", "warning", t("paused.none")),
        session.spectators > 0 &&
          h("span", { class: "audience", "data-count": session.spectators }, icon("eye"), h("span", "", watching)),
      ];
      const gone = hasGone && h("span", "gone", t("watched.gone", { name: nameText(watched, []) }));
      return [
        h("h1", "", roundTitle(session)),
        watched && h("p", "watched", gone || nameTag(watched, session.players)),
        h("p", "about muted", modeAbout(session)),
        h("p", "chips", chips),
      ];
    });
  }

  /** @param {Ranked | undefined} own @param {number} rivals */
  #drawStats(own, rivals) {
    const seconds = secondsLeft(this.session, "remaining_ms");
    const score = own?.score ?? 0;
    const stats = Object.entries({
      score: own && number(score),
      best: !rivals && this.best !== undefined && number(Math.max(this.best, score)),
      place: own && rivals > 1 && `${own.place}/${rivals}`,
      time: seconds !== undefined && duration(seconds),
    });
    this.#stats.classList.toggle("hurry", (seconds ?? Number.POSITIVE_INFINITY) <= HURRY_SECONDS);
    refill(this.#stats, [stats, !this.#rival], () => {
      const figures = stats.map(([name, value]) => value && h("div", name, h("dt", "", t(name)), h("dd", "", value)));
      return [figures[0], this.#rival?.figure, figures.slice(1)];
    });
    if (score > this.#score && this.session.status === "running" && steeredSeat(this.session) !== null) {
      this.#gain.replaceChildren(h("b", "", `+${score - this.#score}`));
    }
    this.#score = score;
  }

  /**
   * Only a round for several players loads the standings.
   * @type {(ranks: Ranked[], sidelined: Ranked | undefined) => Promise<void>}
   */
  async #drawStandings(ranks, sidelined) {
    if (ranks.length > 0 && !this.#standings) {
      const { Standings } = await loaded(import("./standings.js"));
      this.#standings ??= new Standings(this.session, this.#side);
    }
    if (this.view) this.#standings?.draw(ranks, this.view, sidelined);
  }
}
