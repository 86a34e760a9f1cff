// Short synthesized sounds, and the mute.

import { recall, remember } from "./storage.js";

/** Each sound is a run of notes, in semitones from A4. */
const TUNES = {
  slide: [-17],
  score: [3, 10],
  count: [0],
  go: [12, 12],
  lose: [-2, -6, -9, -14],
  win: [3, 7, 10, 15, 19],
};
const NOTE_SECONDS = 0.07;

/** @type {AudioContext | undefined} */
let audio;

export const isMuted = () => recall("muted") === "yes";

/** @param {boolean} muted */
export const setMuted = (muted) => remember("muted", muted ? "yes" : null);

/** @type {(name: keyof typeof TUNES, semitonesUp?: number) => void} */
export function sound(name, semitonesUp = 0) {
  if (isMuted() || document.hidden || navigator.userActivation?.hasBeenActive === false) return;
  // Opening the audio device is slow, so the picture goes first.
  requestAnimationFrame(() =>
    setTimeout(
      play,
      0,
      TUNES[name].map((note) => note + semitonesUp),
    ),
  );
}

/** @param {number[]} notes */
function play(notes) {
  audio ??= new AudioContext();
  if (audio.state !== "running") audio.resume();
  for (const [index, note] of notes.entries()) {
    const start = audio.currentTime + index * NOTE_SECONDS;
    const end = start + 2 * NOTE_SECONDS;
    const tone = new OscillatorNode(audio, { type: "triangle", frequency: 440 * 2 ** (note / 12) });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.12, start).exponentialRampToValueAtTime(0.001, end);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(end);
  }
}
