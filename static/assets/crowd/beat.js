// The time left in the beat, as a bar and in seconds.

import { h, refill, setVariables } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

export class BeatTimer {
  #fill = h("i");
  #seconds = h("span");
  /** What was left of the beat at `#stamp`, a `performance.now()`. */
  #leftMs = 0;
  #stamp = 0;

  el = h("div", { class: "beat", role: "timer" }, h("div", "track", this.#fill), this.#seconds);

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
  }

  /** @param {Incoming} message */
  follow(message) {
    const beatMs = this.session.beat_ms ?? 0;
    if (message.type === "beat") this.#leftMs = beatMs;
    else if (message.type === "snapshot" || message.type === "status") this.#leftMs = message.beat_left_ms ?? beatMs;
    else return;
    this.#stamp = performance.now();
  }

  draw() {
    const { status, beat_ms = 1 } = this.session;
    const elapsed = status === "running" ? performance.now() - this.#stamp : 0;
    const leftMs = Math.max(0, this.#leftMs - elapsed);
    const seconds = (leftMs / 1000).toFixed(1);
    setVariables(this.#fill, { share: leftMs / beat_ms });
    refill(this.#seconds, seconds, () => t("beat.left", { seconds }));
  }
}
