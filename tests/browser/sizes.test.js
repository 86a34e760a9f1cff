// Nothing in a round is covered or cut, on small phones either way up and on large screens.

import assert from "node:assert/strict";
import { test } from "node:test";
import { exposeSocket, inStatus, PHONE, press, see } from "./support/browser.js";
import { postScore } from "./support/client.js";
import { ENDLESS, suite } from "./support/suite.js";
import { becomes, eventually, until } from "./support/wait.js";

const site = suite();
const STILL_PHONE = { ...PHONE, reducedMotion: "reduce" };
const SIZES = [
  [320, 480],
  [360, 640],
  [375, 553],
  [390, 760],
  [568, 270],
  [667, 331],
  [780, 300],
  [844, 340],
  [768, 1024],
  [700, 600],
  [1280, 760],
];

/** Runs in the page: lists what is off the screen, too small for its content, or on top of something else. */
function layoutFaults() {
  const parts =
    ".view canvas, .own .board, .button, .tab, .wordmark, h1, .chips > *, .stats div, .prompt span, .finish";
  const shown = [...document.querySelectorAll(parts)].filter((el) => el.checkVisibility({ visibilityProperty: true }));
  const name = (el) => `${el.className.baseVal ?? el.className} "${el.textContent}"`;
  const faults = [];
  for (const [index, el] of shown.entries()) {
    const box = el.getBoundingClientRect();
    if (box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight) {
      faults.push(`${name(el)} is off the screen`);
    }
    const tooLow = el.matches(".finish") && el.scrollHeight > el.clientHeight + 1;
    if (tooLow || (!el.matches(".tab") && el.scrollWidth > el.clientWidth + 1)) faults.push(`${name(el)} is cut`);
    for (const other of shown.slice(index + 1)) {
      // Only the end card may lie over the board.
      if (el.contains(other) || (el.closest(".view") && other.closest(".finish"))) continue;
      const { left, right, top, bottom } = other.getBoundingClientRect();
      const across = Math.min(box.right, right) - Math.max(box.left, left);
      const down = Math.min(box.bottom, bottom) - Math.max(box.top, top);
      if (across > 1 && down > 1) faults.push(`${name(other)} covers ${name(el)}`);
    }
  }
  return faults;
}

/** Runs in the page: notes how large the board's cells are painted, and each dot on the far smaller overview. */
function spyOnCanvas() {
  const pen = CanvasRenderingContext2D.prototype;
  const { arc, lineTo } = pen;
  window.overviewDots = new Set();
  pen.arc = function (x, y, ...rest) {
    if (this.getTransform().a < 4) window.overviewDots.add(`${Math.floor(x)},${Math.floor(y)}`);
    arc.call(this, x, y, ...rest);
  };
  pen.lineTo = function (...point) {
    window.cellPixels = this.getTransform().a;
    lineTo.apply(this, point);
  };
}

const twoFrames = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

async function atEverySize(page, check = () => {}) {
  const faults = [];
  for (const [width, height] of SIZES) {
    await page.setViewportSize({ width, height });
    await until(() => page.evaluate((wanted) => innerWidth === wanted, width));
    // One frame for the layout, and one for the canvas that follows it.
    await twoFrames(page);
    await twoFrames(page);
    for (const fault of await page.evaluate(layoutFaults)) faults.push(`${width}×${height}: ${fault}`);
    await check(width, height);
  }
  assert.deepEqual(faults, []);
}

test("no prompt hides a tile, and the board keeps its place when play begins", async () => {
  const page = await site.host({ game: "2048" }, STILL_PHONE);
  await see(page, "Swipe to begin");
  const boards = [];
  await atEverySize(page, async () => boards.push(await page.locator(".board").boundingBox()));
  await page.keyboard.press("ArrowLeft");
  await inStatus(page, "running");
  await atEverySize(page, async () => assert.deepEqual(await page.locator(".board").boundingBox(), boards.shift()));
});

test("a solo Snake board is always whole, and a clock has room beside four buttons", async () => {
  const round = { game: "snake", options: { ...ENDLESS, seconds: 600 } };
  const page = await site.host(round, { ...STILL_PHONE, init: spyOnCanvas });
  await (await site.client()).ask({ type: "watch", session: page.session });
  await page.locator(".audience").waitFor();
  await page.keyboard.press("ArrowDown");
  await inStatus(page, "running");
  await page.keyboard.press("p");
  await inStatus(page, "paused");
  await atEverySize(page, async () => {
    const cellsShown = (canvas) => [canvas.width, canvas.height].map((side) => Math.round(side / window.cellPixels));
    await becomes(() => page.locator("canvas").evaluate(cellsShown), [25, 25]);
  });
});

test("the buttons have words on all but the narrowest phone", async () => {
  const page = await site.visit("#/play/snake/classic", STILL_PHONE);
  await page.locator(".stats .best").waitFor();
  await atEverySize(page, async (width) => {
    const words = await page.locator(".actions span:visible").allTextContents();
    assert.deepEqual(words, width > 320 ? ["Pause", "Restart", "Options", "Invite"] : []);
  });
});

for (const locale of ["en-US", "zh-CN"]) {
  test(`the fullest end card fits, in ${locale}`, async () => {
    const mode = locale === "en-US" ? "classic" : "original";
    await postScore(site.server, { name: "Maximiliana von Rosenber" }, 150, mode);
    const as = await postScore(site.server, {}, 24, mode);
    const page = await site.visit(`#/play/2048/${mode}`, { ...STILL_PHONE, as, locale, init: exposeSocket });
    await inStatus(page, "waiting");
    await page.keyboard.press("ArrowLeft");
    await page.evaluate(() => window.socket.send('{"type":"end"}'));
    await see(page, "Maximiliana");
    // The line that says why, which a round that was ended from outside does not have.
    await page.locator(".finish h2").evaluate((heading) => heading.after("You bit your own tail"));
    await atEverySize(page);
  });
}

test("a paused party round fits, unranked and with a spectator", async () => {
  const round = { game: "2048", mode: "race", options: { seconds: 600 } };
  const page = await site.host(round, { ...STILL_PHONE, init: exposeSocket });
  await (await site.client()).ask({ type: "watch", session: page.session });
  await page.evaluate(() => {
    for (const type of ["add_opponent", "add_opponent", "start"]) window.socket.send(JSON.stringify({ type }));
  });
  await inStatus(page, "running");
  await page.keyboard.press("p");
  await inStatus(page, "paused");
  await page.locator(".audience").waitFor();
  await atEverySize(page);
});

test("a camera that follows a snake shows all the food on its overview", async () => {
  const options = { width: 100, height: 100, tick_ms: 1000 };
  const page = await site.host({ game: "snake", mode: "arena", options }, { ...STILL_PHONE, init: spyOnCanvas });
  await press(page, "Start");
  await inStatus(page, "countdown");
  const { state } = page.received.findLast(({ type }) => type === "snapshot");
  assert.ok(state.food.length > 0);
  for (const food of state.food) await until(() => page.evaluate((cell) => window.overviewDots.has(cell), `${food}`));
});

const scaleOf = (page) => page.evaluate(() => Math.round(visualViewport.scale * 10) / 10);

async function pinch(page, scaleFactor) {
  const cdp = await page.context().newCDPSession(page);
  await cdp.send("Input.synthesizePinchGesture", { x: 100, y: 150, scaleFactor, relativeSpeed: 2000 });
}

async function enterZoomed(init) {
  const page = await site.visit("", { ...PHONE, init });
  await see(page, "Live now");
  await pinch(page, 2);
  await until(async () => (await scaleOf(page)) > 1.5);
  await page.evaluate(() => location.assign("#/play/2048/classic"));
  await inStatus(page, "waiting");
  return page;
}

test("a page that was zoomed enters a game at its normal size", async () => {
  const page = await enterZoomed();
  await becomes(() => scaleOf(page), 1);
});

test("in a browser that will not undo a zoom, the game can be pinched out", async () => {
  const page = await enterZoomed(() => Object.defineProperty(HTMLMetaElement.prototype, "content", { set() {} }));
  assert.ok((await scaleOf(page)) > 1.5);
  await eventually(async () => {
    await pinch(page, 0.3);
    assert.equal(await scaleOf(page), 1);
  });
});
