// The panels that count the seconds to a round: a quick match filling up, and the last three.

import { modeAbout } from "../lib/catalog.js";
import { h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { sound } from "../lib/sound.js";
import { say } from "../lib/ui.js";
import { secondsLeft } from "./room.js";

useStyles("css/countdown.css");

/** @param {Table} table @returns {Part} */
export function matching({ room }) {
  const heading = h("h2");
  const el = h("div", "card timed", heading, h("p", "muted", modeAbout(room)));
  const update = () => {
    const n = secondsLeft(room, "next_ms");
    refill(heading, n, () => (n === undefined ? t("await.start") : t("next.in", { n })));
  };
  return { el, update };
}

/** @param {Table} table @returns {Part} */
export function countdown({ room }) {
  const digit = h("div", "digit");
  const update = () => {
    const n = Math.min(3, secondsLeft(room, "countdown_ms") || 1);
    refill(digit, n, () => {
      if (room.seat !== null) sound("count");
      say(String(n));
      return icon(n);
    });
  };
  const aim = !room.party?.solo && h("p", "aim", modeAbout(room));
  return { el: h("div", "countdown timed", digit, aim), update };
}
