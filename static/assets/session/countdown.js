// The panels that count the seconds to a round: a quick match filling up, and the last three.

import { modeAbout } from "../lib/catalog.js";
import { h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { sound } from "../lib/sound.js";
import { say } from "../lib/ui.js";
import { secondsLeft, steeredSeat } from "./state.js";

useStyles("css/countdown.css");

/** @param {Context} context @returns {Part} */
export function matching({ session }) {
  const heading = h("h2");
  const el = h("div", "card timed", heading, h("p", "muted", modeAbout(session)));
  const update = () => {
    const n = secondsLeft(session, "next_ms");
    refill(heading, n, () => (n === undefined ? t("await.start") : t("next.in", { n })));
  };
  return { el, update };
}

/** @param {Context} context @returns {Part} */
export function countdown({ session }) {
  const digit = h("div", "digit");
  const update = () => {
    const n = Math.min(3, secondsLeft(session, "countdown_ms") || 1);
    refill(digit, n, () => {
      if (steeredSeat(session) !== null) sound("count");
      say(String(n));
      return icon(n);
    });
  };
  const aim = !session.party?.solo && h("p", "aim", modeAbout(session));
  return { el: h("div", "countdown timed", digit, aim), update };
}
