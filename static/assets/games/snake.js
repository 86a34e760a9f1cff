// The view of Snake: joins its state, its scenes and its words to a canvas.

import { reducedMotion } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { loaded } from "../lib/load.js";
import { sound } from "../lib/sound.js";
import { followedSeat, steeredSeat } from "../session/state.js";
import { Painter } from "./snake/painter.js";
import { nextScene } from "./snake/scene.js";
import {
  deathIsFinal,
  followStatus,
  latest,
  newState,
  playDiff,
  showSnapshot,
  skipDiff,
  steer,
} from "./snake/state.js";
import { deathLines, describe, ending, feed, labels, news, warning } from "./snake/words.js";

/** @typedef {import("./snake/world.js").World} World */
/** @typedef {import("./snake/world.js").Diff} Diff */

export const realtime = true;

/** Painting goes on for this long after the last change, and then spares the battery. */
const SETTLE_MS = 2000;

/** @type {(el: HTMLElement, host: ViewHost) => View<World, Diff>} */
export const createView = (el, host) => new SnakeView(el, host);

class SnakeView {
  #state;
  #painter = new Painter();
  #resizing;
  /** The frame that has been asked for, or 0 while painting rests. */
  #frame = 0;
  #paintedAt = 0;
  #changedAt = 0;

  /** @param {HTMLElement} el @param {ViewHost} host */
  constructor(el, host) {
    this.#state = newState(host);
    this.#resizing = new ResizeObserver(([{ contentRect }]) => {
      // Measuring `el` here would force a layout, which Safari reports as an observer loop.
      this.#painter.resize(Math.round(contentRect.width), Math.round(contentRect.height));
      this.#wake();
    });
    this.#resizing.observe(el);
    el.append(this.#painter.canvas);
  }

  /** @param {World} world */
  show(world) {
    showSnapshot(this.#state, world, performance.now());
  }

  /** @param {Diff} diff @param {boolean} instant */
  apply(diff, instant) {
    this.#wake();
    if (instant) return skipDiff(this.#state, diff);
    playDiff(this.#state, diff, performance.now());
    const { session, notice } = this.#state.host;
    const own = steeredSeat(session);
    if (diff.grew?.some((seat) => seat === own)) sound("score");
    if (diff.died?.some(({ seat }) => seat === own)) sound("lose");
    // The notice of a death must not cover the snake that follows it.
    if (diff.spawned?.some(({ seat }) => seat === own)) notice("");
    const text = news(this.#state, diff);
    if (text) notice(text);
  }

  /** @param {Dir} dir */
  move(dir) {
    steer(this.#state, dir);
    this.#wake();
  }

  update() {
    followStatus(this.#state, performance.now());
    const { session } = this.#state.host;
    this.#state.names = labels(session);
    this.#state.followed = followedSeat(session);
    this.#state.removed = new Set(session.players.filter(({ removed }) => removed).map(({ seat }) => seat));
    if (session.seat !== null && session.players.length > 1 && !this.#state.shading) this.#loadShading();
    const { width, height } = latest(this.#state);
    this.#painter.canvas.setAttribute("aria-label", t("snake.board", { width, height }));
    this.#wake();
  }

  scores() {
    const world = latest(this.#state);
    return world.snakes.map(({ seat, score, body }) => ({ seat, score, out: deathIsFinal(world) && !body.length }));
  }

  /** @param {Dir} dir */
  warning(dir) {
    return warning(this.#state, dir);
  }

  ending() {
    return ending(this.#state);
  }

  feed() {
    return feed(this.#state);
  }

  describe() {
    return describe(this.#state);
  }

  /** @param {Diff} diff @param {Player[]} players */
  deaths(diff, players) {
    return deathLines({ ...this.#state.host.session, players }, diff);
  }

  grid() {
    return this.#painter.grid(latest(this.#state));
  }

  destroy() {
    cancelAnimationFrame(this.#frame);
    this.#resizing.disconnect();
  }

  async #loadShading() {
    const { shadesAround } = await loaded(import("./snake/reach.js"));
    this.#state.shading = shadesAround;
  }

  #wake() {
    this.#changedAt = performance.now();
    if (!this.#frame) this.#frame = requestAnimationFrame(() => this.#paint());
  }

  #paint() {
    const now = performance.now();
    const elapsed = now - this.#paintedAt;
    this.#paintedAt = now;
    const settled = now - this.#changedAt >= SETTLE_MS;
    this.#frame = settled ? 0 : requestAnimationFrame(() => this.#paint());
    const scene = nextScene(this.#state, { now, elapsed, glides: !reducedMotion.matches });
    this.#painter.paint(scene, elapsed);
  }
}
