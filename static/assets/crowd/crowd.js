// What a stage adds when teams steer by vote. The game's view knows nothing of it.

import { every, h } from "../lib/dom.js";
import { useStyles } from "../lib/load.js";
import { seatColor, useSeatColors } from "../lib/ui.js";
import { steeredSeat } from "../session/state.js";
import { Ballot } from "./ballot.js";
import { Bars } from "./bars.js";
import { BeatTimer } from "./beat.js";
import { hideNames } from "./names.js";

useStyles("crowd/crowd.css");

const REDRAW_MS = 100;
/** Red, Blue, Green and Gold, and then four for the host and opponents. */
const COLORS = ["#ff6b6b", "#62b0ff", "#57eaa1", "#ffd45e", "#c9a2ff", "#ffa8dc", "#8ff0f0", "#e6ddd0"];

/**
 * The session as a view sees it. A seated host only votes too, so the view follows their seat and predicts nothing.
 * @param {Session} session
 * @returns {Session}
 */
const unseated = (session) =>
  Object.create(session, { seat: { value: null }, team: { get: () => steeredSeat(session) } });

export class Crowd {
  #stage;
  #timer;
  #ballot;
  #bars;
  #el;
  #ended = new AbortController();

  /** @param {import("../session/stage.js").Stage} stage @param {HTMLElement} parent */
  constructor(stage, parent) {
    const { session, host } = stage;
    this.#stage = stage;
    this.#timer = new BeatTimer(session);
    this.#ballot = new Ballot(session, host.send);
    this.#bars = new Bars(session);
    this.#el = h("div", "poll", this.#bars.el, this.#ballot.el, this.#timer.el);
    const seen = unseated(session);
    /** @type {ViewHost} */
    this.viewHost = { ...host, session: seen, room: seen };

    parent.prepend(this.#el);
    useSeatColors(COLORS);
    const { signal } = this.#ended;
    every(REDRAW_MS, signal, () => this.#draw());
    addEventListener("language", () => stage.view?.update?.(), { signal });
  }

  /** Takes each message but the diffs, once the session has it. @param {Incoming} message */
  follow(message) {
    hideNames(this.#stage.session);
    this.#timer.follow(message);
    this.#ballot.follow(message);
    this.#bars.follow(message);
    this.#draw();
  }

  /** @param {Dir} dir */
  vote(dir) {
    this.#ballot.cast(dir);
    this.#draw();
  }

  destroy() {
    this.#ended.abort();
    this.#el.remove();
    this.#stage.el.classList.remove("voting", "voter");
    useSeatColors();
  }

  #draw() {
    const { el, session, view, controls } = this.#stage;
    const seat = steeredSeat(session);
    // A replay has no votes to show.
    const isLive = !!session.party;
    this.#el.hidden = !isLive;
    el.classList.toggle("voting", isLive);
    el.classList.toggle("voter", seat !== null);
    el.style.setProperty("--team", seat === null ? "" : seatColor(seat));
    this.#timer.draw();
    this.#ballot.draw(controls);
    this.#bars.draw(view?.scores() ?? []);
  }
}
