// The replay viewer: a stored round on the same stage that plays it live, with controls to move through it.

import { fill, h, refill } from "../lib/dom.js";
import { choice, copyButton } from "../lib/forms.js";
import { duration, t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { me } from "../lib/storage.js";
import { iconButton } from "../lib/ui.js";
import { withQuery } from "../net/http.js";
import { onKeys } from "../session/input.js";
import { showOutcome } from "../session/outcome.js";
import { loadPlayback } from "../session/playback.js";

useStyles("css/replay.css", "css/forms.css");

/** @typedef {import("../session/playback.js").Playback} Playback */

const SPEEDS = [0.5, 1, 2, 4, 8];

/** @type {Page} */
export async function open(main, [, id], signal) {
  const playback = await loadPlayback(id, signal);
  if (signal.aborted) return;
  const { stage } = playback;
  const player = [linkedPlayer(), me()?.id].find((candidate) => playback.includes(candidate));
  stage.session.following = player;
  // The link that is copied says whose replay it is.
  history.replaceState(history.state, "", withQuery(`#/replay/${id}`, { player }));

  showOutcome(stage);
  const copy = copyButton(t("invite.copy"), () => location.href);
  fill(stage.actions, copy);
  fill(stage.controls, transport(playback));
  fill(main, stage.el);
  playback.jump(0);
  playback.setPlaying(true);
}

function linkedPlayer() {
  const query = new URLSearchParams(location.hash.split("?")[1]?.toLowerCase());
  return query.get("player")?.trim();
}

/** The scrubber, the buttons and their keys. @param {Playback} playback */
function transport(playback) {
  const { last } = playback;
  const scrubber = h("input", { type: "range", min: 0, max: last, "aria-label": t("replay.position") });
  const time = h("span", "muted");
  const toggler = h("span");
  const back = iconButton("step", t("replay.back"), () => stepByKey("left"));
  const forward = iconButton("step", t("replay.forward"), () => stepByKey("right"));
  const speeds = choice(
    "speed",
    t("replay.speed"),
    SPEEDS.map((n) => [String(n), `${n}×`]),
    "1",
    (chosen) => {
      playback.speed = Number(chosen);
      playback.setPlaying(playback.playing);
    },
  );

  function toggle() {
    if (playback.position === last) playback.jump(0);
    playback.setPlaying(!playback.playing);
  }

  /** @param {Dir} dir */
  function stepByKey(dir) {
    if (dir !== "left" && dir !== "right") return false;
    playback.jump(playback.position + (dir === "left" ? -1 : 1));
    return true;
  }

  playback.onchange = () => {
    const { position, playing } = playback;
    const text = `${duration(playback.timeAt(position) / 1000)} / ${duration(playback.timeAt(last) / 1000)}`;
    scrubber.value = String(position);
    scrubber.setAttribute("aria-valuetext", text);
    refill(time, text, () => text);
    refill(toggler, playing, () => {
      const action = playing ? "pause" : "play";
      const button = iconButton(action, t(action), toggle);
      button.id = "toggle";
      return button;
    });
  };
  back.classList.add("mirrored");
  scrubber.oninput = () => playback.jump(scrubber.valueAsNumber);
  onKeys(playback.stage, stepByKey, { " ": toggle });
  return h("div", "transport", scrubber, h("div", "row", back, toggler, forward, time), speeds);
}
