// The replay viewer: feeds a round's recorded messages to the same stage that plays it live.

import { loadGame } from "../lib/catalog.js";
import { fill, h, refill } from "../lib/dom.js";
import { choice, copyButton } from "../lib/forms.js";
import { duration, t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { iconButton } from "../lib/ui.js";
import { get } from "../net/http.js";
import { onKeys } from "../session/input.js";
import { Stage } from "../session/stage.js";

useStyles("css/replay.css", "css/forms.css");

/** @typedef {Incoming & {ms: number}} Recorded */

const SPEEDS = [0.5, 1, 2, 4, 8];
/** Nobody wants to watch a player think for an hour, and nobody can follow a bot at full speed. */
const WAIT_MS = { longest: 1500, shortestTurn: 100 };

/** A round's steps, and a position among them. Position n means that n diffs have been played. */
class Tape {
  position = 0;
  /** Time played since the last step. */
  ms = 0;
  /** How many messages the stage has been given. */
  #fed = 0;

  /** @param {Recorded[]} messages @param {Stage} stage */
  constructor(messages, stage) {
    // The viewer, not the recording, says whether the round is running.
    this.messages = messages.filter(({ type }) => type !== "status" && type !== "over");
    this.steps = this.messages.flatMap(({ type }, index) => (type === "diff" ? [index] : []));
    this.stage = stage;
  }

  /** @param {number} position */
  timeAt = (position) => this.messages[this.steps[position - 1] ?? 0].ms;

  /** @type {(position: number, status: Status, instant: boolean) => void} */
  seek(position, status, instant) {
    const target = Math.max(0, Math.min(position, this.steps.length));
    const end = this.steps[target] ?? this.messages.length;
    if (end < this.#fed) this.#fed = this.messages.slice(0, end).findLastIndex(({ type }) => type === "snapshot");
    for (const message of this.messages.slice(this.#fed, end)) {
      const shown = message.type === "snapshot" ? { ...message, status, remaining_ms: undefined } : message;
      this.stage.receive(shown, instant);
    }
    this.#fed = end;
    this.position = target;
  }
}

/** @type {Page} */
export async function open(main, [, id], signal) {
  const { messages } = /** @type {{messages: Recorded[]}} */ (await get(`replays/${id}`));
  const { game, players } = /** @type {Snapshot} */ (messages[0]);
  const { realtime } = await loadGame(game);
  const shortest = realtime || players.length > 1 ? 0 : WAIT_MS.shortestTurn;
  if (signal.aborted) return;
  let playing = false;
  let speed = 1;
  let frame = 0;
  let framedAt = 0;
  const stage = new Stage(signal, { speed: () => speed });
  const tape = new Tape(messages, stage);
  const last = tape.steps.length;
  const scrubber = h("input", { type: "range", min: 0, max: last, "aria-label": t("replay.position") });
  const time = h("span", "muted");
  const toggler = h("span");

  function draw() {
    const text = `${duration(tape.timeAt(tape.position) / 1000)} / ${duration(tape.timeAt(last) / 1000)}`;
    scrubber.value = String(tape.position);
    scrubber.setAttribute("aria-valuetext", text);
    refill(time, text, () => text);
    refill(toggler, playing, () => {
      const action = playing ? "pause" : "play";
      const button = iconButton(action, t(action), toggle);
      button.id = "toggle";
      return button;
    });
  }

  /** @param {boolean} play */
  function setPlaying(play) {
    playing = play;
    cancelAnimationFrame(frame);
    framedAt = performance.now();
    if (play) frame = requestAnimationFrame(advance);
    stage.receive({ type: "status", seq: 0, status: play ? "running" : "paused" });
    draw();
  }

  /** @param {number} position */
  function jump(position) {
    tape.seek(position, "paused", position !== tape.position + 1);
    tape.ms = 0;
    setPlaying(false);
  }

  function toggle() {
    if (!playing && tape.position === last) jump(0);
    setPlaying(!playing);
  }

  function advance() {
    const now = performance.now();
    // A tab that was hidden carries on from where it was.
    tape.ms += Math.min(now - framedAt, 250) * speed;
    framedAt = now;
    while (tape.position < last) {
      const gap = tape.timeAt(tape.position + 1) - tape.timeAt(tape.position);
      const wait = Math.max(shortest, Math.min(gap, WAIT_MS.longest));
      if (tape.ms < wait) break;
      tape.ms -= wait;
      tape.seek(tape.position + 1, "running", false);
    }
    if (tape.position === last) return setPlaying(false);
    frame = requestAnimationFrame(advance);
    draw();
  }

  /** @param {Dir} dir */
  function stepByKey(dir) {
    if (dir !== "left" && dir !== "right") return false;
    jump(tape.position + (dir === "left" ? -1 : 1));
    return true;
  }

  const back = iconButton("step", t("replay.back"), () => stepByKey("left"));
  const forward = iconButton("step", t("replay.forward"), () => stepByKey("right"));
  const speeds = choice(
    "speed",
    t("replay.speed"),
    SPEEDS.map((n) => [String(n), `${n}×`]),
    "1",
    (chosen) => {
      speed = Number(chosen);
      setPlaying(playing);
    },
  );
  back.classList.add("mirrored");
  scrubber.oninput = () => jump(scrubber.valueAsNumber);
  onKeys(stage, stepByKey, { " ": toggle });
  signal.addEventListener("abort", () => cancelAnimationFrame(frame));
  fill(
    stage.actions,
    copyButton(t("invite.copy"), () => location.href),
  );
  fill(stage.controls, h("div", "transport", scrubber, h("div", "row", back, toggler, forward, time), speeds));
  fill(main, stage.el);
  tape.seek(0, "paused", true);
  setPlaying(true);
}
