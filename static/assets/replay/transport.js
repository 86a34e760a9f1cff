// The controls that move through a replay: its timeline, the buttons and the speeds.

import { h, refill } from "../lib/dom.js";
import { choice } from "../lib/forms.js";
import { duration, t } from "../lib/i18n.js";
import { iconButton } from "../lib/ui.js";
import { stepText, word } from "./words.js";

const SPEEDS = [0.5, 1, 2, 4, 8];

/** @param {import("../session/playback.js").Playback} playback @param {Child} marks stand over the scrubber */
export function transport(playback, marks) {
  const { last } = playback;
  const scrubber = h("input", { type: "range", min: 0, max: last, "aria-label": word("position") });
  const clock = h("span", "clock");
  const toggler = h("span");
  const back = iconButton("step", word("back"), () => playback.step("left"));
  const forward = iconButton("step", word("forward"), () => playback.step("right"));
  const speeds = choice(
    "speed",
    word("speed"),
    SPEEDS.map((n) => [String(n), `${n}×`]),
    "1",
    (chosen) => {
      playback.speed = Number(chosen);
      playback.setPlaying(playback.playing);
    },
  );

  function update() {
    const { position, playing } = playback;
    const step = stepText(playback, position);
    const time = `${duration(playback.timeAt(position) / 1000)} / ${duration(playback.timeAt(last) / 1000)}`;
    scrubber.value = String(position);
    scrubber.setAttribute("aria-valuetext", `${step}, ${time}`);
    refill(clock, position, () => [h("b", "counter", step), h("span", "muted", time)]);
    refill(toggler, playing, () => {
      const action = playing ? "pause" : "play";
      const button = iconButton(action, t(action), playback.toggle);
      button.id = "toggle";
      return button;
    });
  }

  back.classList.add("mirrored");
  scrubber.oninput = () => playback.jump(scrubber.valueAsNumber);
  const timeline = h("div", "timeline", marks, scrubber);
  const el = h("div", "transport", timeline, clock, h("div", "row", back, toggler, forward), speeds);
  return { el, update };
}
