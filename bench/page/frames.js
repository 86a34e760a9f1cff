// The frame rate with 64 snakes on a CPU throttled four times, and how evenly bunched ticks are played.

import { setTimeout as sleep } from "node:timers/promises";
import { DESKTOP, PHONE } from "../../tests/browser/support/browser.js";
import { percentile, report, withRound } from "./rig.js";

const WARM_UP_MS = 8000;
const SAMPLE_MS = 15_000;

/** Runs in the page: the time of every frame for a while, and where the first head was in it. */
function sample(ms) {
  const frames = [];
  return new Promise((done) => {
    requestAnimationFrame(function frame(time) {
      frames.push({ time, x: window.heads?.[0]?.x });
      if (time - frames[0].time < ms) requestAnimationFrame(frame);
      else done(frames);
    });
  });
}

async function steps(page) {
  await sleep(WARM_UP_MS);
  const frames = await page.evaluate(sample, SAMPLE_MS);
  return frames.slice(1).map(({ time, x }, index) => ({ ms: time - frames[index].time, cells: x - frames[index].x }));
}

const crowd = (device, watch) => () =>
  withRound({ round: { game: "snake", mode: "arena" }, opponents: 63, device, watch, spy: false }, async (page) => {
    await (await page.context().newCDPSession(page)).send("Emulation.setCPUThrottlingRate", { rate: 4 });
    const gaps = (await steps(page)).map(({ ms }) => ms);
    return { fps: Math.round((10_000 * gaps.length) / SAMPLE_MS) / 10, p99FrameMs: Math.round(percentile(gaps, 0.99)) };
  });

function bunched() {
  const tick_ms = 150;
  const round = { game: "snake", options: { wrap: true, tick_ms } };
  return withRound({ round, network: { bunch: 3 * tick_ms }, device: DESKTOP, watch: true }, async (page) => {
    const speeds = (await steps(page)).filter(({ cells }) => cells > -1).map(({ ms, cells }) => (cells * tick_ms) / ms);
    const [p1, p99] = [0.01, 0.99].map((share) => Number(percentile(speeds, share).toFixed(2)));
    return { frames: speeds.length, stalled: speeds.filter((speed) => speed <= 0).length, speedOverTrue: { p1, p99 } };
  });
}

await report({ phone: crowd({ ...PHONE, deviceScaleFactor: 2 }, false), desktop: crowd(DESKTOP, true), bunched });
