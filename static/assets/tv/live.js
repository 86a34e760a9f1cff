// One session on the projector.

import { every, fill, h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { wordmark } from "../lib/pixels.js";
import { message } from "../lib/ui.js";
import { Connection } from "../net/connection.js";
import { invite } from "../party/invite.js";
import { showPanels } from "../session/panels.js";
import { Stage } from "../session/stage.js";

const HEALTH_MS = 500;
/** After this many tries a frozen board says too little from the back of a room. */
const TRIES_BEFORE_AWAY = 5;

/** @param {HTMLElement} main */
export function showAway(main) {
  if (main.querySelector(".away")) return;
  const el = message(t("error.offline"), t("retrying"));
  el.classList.add("away");
  fill(main, el);
}

/** @param {Parameters<typeof invite>[0]} context */
export const corner = (context) => [invite(context), h("div", "brand", wordmark())];

export class Live {
  #stopped = new AbortController();
  #stage = new Stage(this.#stopped.signal);
  #shownAt = performance.now();
  #movedAt = performance.now();
  #connection;

  /**
   * @param {HTMLElement} main
   * @param {string} code
   * @param {(reason: string, cause?: string) => void} ended called when it has nothing more to show
   */
  constructor(main, code, ended) {
    const stage = this.#stage;
    const context = { session: stage.session, send() {}, projector: true };
    const drawPanel = showPanels(stage, context);
    this.code = code;
    this.#connection = new Connection(
      { type: "watch", session: code },
      (message) => {
        if (message.type === "diff" || message.type === "over") this.#movedAt = performance.now();
        stage.receive(message);
      },
      (reason, cause) => {
        this.stop();
        if (!stage.keepsResult(reason)) ended(reason, cause);
      },
    );
    stage.onchange = () => {
      if (!stage.el.isConnected) fill(main, stage.el);
      refill(stage.controls, stage.session.party?.solo, () => corner(context));
      drawPanel();
    };
    every(HEALTH_MS, this.#stopped.signal, () => {
      const { entered, failures } = this.#connection;
      refill(stage.health, entered, () => !entered && t("health.reconnecting"));
      if (failures > (stage.el.isConnected ? TRIES_BEFORE_AWAY : 1)) showAway(main);
      else if (entered && stage.view && !stage.el.isConnected) fill(main, stage.el);
    });
  }

  /** @returns {import("./choose.js").Showing} */
  get showing() {
    const now = performance.now();
    const { status, party } = this.#stage.session;
    const inSeries = party?.series?.status === "playing";
    return {
      code: this.code,
      isOver: status === "over",
      inSeries,
      shownMs: now - this.#shownAt,
      stillMs: now - this.#movedAt,
    };
  }

  stop() {
    this.#connection.close();
    this.#stopped.abort();
  }
}
