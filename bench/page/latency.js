// How soon a key or swipe shows, and where a turn lands, through a proxy with a 150 ms round trip and 20 ms of jitter.

import { setTimeout as sleep } from "node:timers/promises";
import { advance, snakeAt } from "../../static/assets/games/snake/world.js";
import { DESKTOP, drag, PHONE } from "../../tests/browser/support/browser.js";
import { percentile, report, withRound } from "./rig.js";

const network = { rtt: 150, jitter: 20 };
const SNAKE_SECONDS = 90;
const MOVES = 120;
/** A turn that the server has not played by then did not land at all. */
const LANDS_WITHIN_MS = 1000;

/** Runs in the page: notes, for each move sent, what was on screen and how many frames passed until that changed. */
function recordMoves() {
  const tiles = () => [...document.querySelectorAll(".tiles, .tile")].map((tile) => tile.getBoundingClientRect());
  const picture = () =>
    window.heads.at(-1)?.facing ??
    tiles()
      .map(({ x, y }) => [x, y])
      .join();
  const afterFrame = () =>
    new Promise((done) =>
      requestAnimationFrame(() => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = done;
        port2.postMessage(0);
      }),
    );
  let input;
  window.moves = [];
  const note = ({ timeStamp }) => {
    input = { timeStamp, before: picture(), head: window.heads.at(-1), at: Date.now() };
  };
  for (const event of ["keydown", "pointermove"]) addEventListener(event, note, { capture: true });
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = async function (text) {
    send.call(this, text);
    const { type, dir } = JSON.parse(text);
    if (type !== "move") return;
    const move = { ...input, dir, frames: 0 };
    do await afterFrame();
    while (++move.frames < 30 && picture() === move.before);
    window.moves.push({ ...move, ms: performance.now() - move.timeStamp });
  };
}

function shown(moves) {
  const [frames, ms] = [moves.map((move) => move.frames), moves.map((move) => Math.round(move.ms))];
  const withinTwoFrames = frames.filter((count) => count <= 2).length;
  return { moves: moves.length, withinTwoFrames, medianMs: percentile(ms, 0.5), p99Ms: percentile(ms, 0.99) };
}

/** `gap` is the time between moves. Above a round trip, nothing else is moving when a key is pressed. */
const tiles = (device, gap) => () =>
  withRound({ round: { game: "2048", options: { size: 6 } }, network, device }, async (page) => {
    await page.evaluate(recordMoves);
    for (let move = 0; move < MOVES; move++) {
      const [key, dx, dy] = [
        ["a", -40, 0],
        ["s", 0, 40],
        ["d", 40, 0],
        ["w", 0, -40],
      ][move % 4];
      if (device.hasTouch)
        await (
          await drag(page, [
            { x: 200, y: 350 },
            { x: 200 + dx, y: 350 + dy },
          ])
        )();
      else await page.keyboard.press(key);
      await sleep(gap);
    }
    await sleep(LANDS_WITHIN_MS);
    const answered = page.received.filter(({ type }) => type === "diff" || type === "blocked").length;
    return gap > network.rtt ? { ...shown(await page.evaluate("moves")), answered } : { moves: MOVES, answered };
  });

/** When and where the server turned seat 0, and when it died. */
function fateOf(log) {
  const events = [];
  let world;
  for (const message of log) {
    const before = world && snakeAt(world, 0);
    if (message.type === "snapshot") world = message.state;
    if (message.type !== "diff") continue;
    world = advance(world, message);
    const after = snakeAt(world, 0);
    if (!after.body.length) events.push({ at: message.at, dead: true });
    else if (before.body.length && after.dir !== before.dir)
      events.push({ at: message.at, dir: after.dir, cell: before.body[0] });
  }
  return { events, world };
}

/** The cell that the tip of the head was in. */
function cellSeen({ x, y, facing }, { width, height }) {
  const snap = (value, forward, backward) =>
    facing === forward ? Math.ceil(value) : facing === backward ? Math.floor(value) : Math.round(value);
  return [(snap(x, "right", "left") + width) % width, (snap(y, "down", "up") + height) % height];
}

const snake = (mode, opponents) => () =>
  withRound(
    { round: { game: "snake", mode, options: { wrap: true } }, opponents, network, device: DESKTOP },
    async (page, witness) => {
      await page.evaluate(recordMoves);
      // A staircase never meets itself, and the random waits put keys at every phase of a tick.
      for (const end = Date.now() + SNAKE_SECONDS * 1000; Date.now() < end;) {
        await sleep(230 + Math.random() * 200);
        const facing = await page.evaluate("heads.at(-1)?.facing");
        await page.keyboard.press(facing === "left" || facing === "right" ? "s" : "d");
      }
      await sleep(LANDS_WITHIN_MS);
      const { events, world } = fateOf(witness.log);
      const all = (await page.evaluate("moves")).map((move) => {
        const soon = events.filter(({ at }) => at >= move.at && at < move.at + LANDS_WITHIN_MS);
        return { ...move, fate: soon.find(({ dir, dead }) => dead || dir === move.dir) };
      });
      const moves = all.filter(({ fate }) => !fate?.dead);
      const landed = moves.filter(({ head, fate }) => String(fate?.cell) === String(cellSeen(head, world))).length;
      return { ...shown(moves), landed, diedFirst: all.length - moves.length };
    },
  );

await report({
  keys: tiles(DESKTOP, 400),
  swipes: tiles(PHONE, 400),
  fast: tiles(DESKTOP, 30),
  solo: snake("classic", 0),
  arena: snake("arena", 7),
});
