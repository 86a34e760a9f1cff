// How long a replay takes to open and to scrub, for rounds of a usual length and for very long ones.

import { address, DESKTOP, launch, newTab } from "../../tests/browser/support/browser.js";
import { connect } from "../../tests/browser/support/client.js";
import { startServer } from "../../tests/browser/support/server.js";
import { percentile, report } from "./rig.js";

const JUMPS = 20;

/** Plays 2048 on a board so large that any moves keep it going. */
async function slide(client, moves) {
  await client.ask({ type: "create", game: "2048", options: { size: 8, seed: "bench" } });
  client.send({ type: "start" });
  for (let move = 0; move < moves; move++)
    client.send({ type: "move", dir: ["left", "down", "right", "up"][move % 4] });
  return client.ask({ type: "end" }, "over");
}

/** Steers a snake over every cell in turn, so that it grows and never crashes. */
async function sweep(client, ticks) {
  const width = 25;
  await client.ask({ type: "create", game: "snake", options: { wrap: true, lockstep: true, seed: "bench" } });
  client.send({ type: "start" });
  for (let tick = 1; tick <= ticks; tick++) {
    const move = { type: "move", dir: tick % width === 0 ? "down" : "right" };
    await client.ask(move, "diff");
  }
  return client.ask({ type: "end" }, "over");
}

/** As many ticks as a usual arena has, at the quickest pace. */
async function arena(client, snakes) {
  await client.ask({ type: "create", game: "snake", mode: "arena", options: { tick_ms: 20, seconds: 17 } });
  for (let seat = 1; seat < snakes; seat++) client.send({ type: "add_opponent" });
  return client.ask({ type: "start" }, "over");
}

/** Runs in the page: drags the scrubber to each position, and gives the time until each is painted. */
async function scrub(positions) {
  const scrubber = document.querySelector('input[type="range"]');
  const times = [];
  for (const position of positions) {
    const began = performance.now();
    scrubber.value = position;
    scrubber.dispatchEvent(new Event("input"));
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    times.push(performance.now() - began);
  }
  return times;
}

async function timed(work) {
  const began = performance.now();
  await work();
  return Math.round(performance.now() - began);
}

const measure = (play, length) => async () => {
  const [server, browser] = await Promise.all([startServer({ flags: ["--no-limits"] }), launch()]);
  try {
    const client = await connect(server, { bot: true });
    const { replay } = await play(client, length);
    const page = await newTab(await browser.newContext(DESKTOP));
    const openMs = await timed(async () => {
      await page.goto(address(server, `#/replay/${replay}?at=0`));
      await page.locator(".counter").waitFor();
    });
    const steps = Number(await page.getByRole("slider").getAttribute("max"));
    // Back from the end is the slow way.
    const positions = Array.from({ length: JUMPS }, (_, jump) => Math.round(steps * (1 - jump / JUMPS)));
    const times = await page.evaluate(scrub, positions);
    const [median, worst] = [0.5, 1].map((share) => Math.round(percentile(times, share)));
    const momentMs = await timed(() => server.get(`replays/${replay}/moment?at=${steps}`));
    const figures = { steps, openMs, scrubMs: { median, worst }, momentMs };
    if (play === arena) return figures;
    const rematchMs = await timed(async () => {
      await client.ask({ type: "rematch", replay });
      await server.get(`replays/${replay}/progress`);
    });
    return { ...figures, rematchMs };
  } finally {
    await browser.close();
    await server.stop();
  }
};

await report({
  2048: measure(slide, 1000),
  "2048-tenfold": measure(slide, 10_000),
  "2048-long": measure(slide, 100_000),
  snake: measure(sweep, 1000),
  "snake-long": measure(sweep, 50_000),
  arena: measure(arena, 64),
});
