// Keys, touch, and what browsers do to a page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drag, inStatus, movesSent, ofType, PHONE, press, see, tilesOf } from "./support/browser.js";
import { snapshotOf } from "./support/client.js";
import { ENDLESS, suite } from "./support/suite.js";
import { becomes, until } from "./support/wait.js";

const site = suite();
const game2048 = (device) => site.host({ game: "2048" }, device);

/** Headless tabs are never hidden, so this tells the page what a browser would. */
const setHidden = (page, hidden) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  }, hidden);

test("keys move by position: on AZERTY, Z is up and W is nothing", async () => {
  const page = await game2048();
  const cdp = await page.context().newCDPSession(page);
  for (const [code, key] of [
    ["KeyZ", "w"],
    ["KeyW", "z"],
    ["KeyA", "q"],
    ["KeyS", "ы"],
  ]) {
    await cdp.send("Input.dispatchKeyEvent", { type: "keyDown", code, key });
  }
  await becomes(() => movesSent(page), ["up", "left", "down"]);
});

test("browser shortcuts move nothing and are left to the browser", async () => {
  const page = await game2048();
  const prevented = await page.evaluate(() =>
    [
      { code: "KeyR", key: "r", ctrlKey: true },
      { code: "KeyD", key: "d", metaKey: true },
      { code: "ArrowLeft", key: "ArrowLeft", altKey: true },
      { code: "ArrowUp", key: "ArrowUp" },
    ].map(
      (key) => !document.body.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true, cancelable: true })),
    ),
  );
  assert.deepEqual(prevented, [false, false, false, true]);
  await becomes(() => movesSent(page), ["up"]);
  assert.deepEqual(ofType(page.sent, "again"), []);
});

test("typing a name moves nothing, and the Enter of an IME submits nothing", async () => {
  const page = await game2048();
  await press(page, "Invite");
  const box = page.getByLabel("Your name");
  await box.fill("");
  await page.keyboard.type("wasd r");
  const cdp = await page.context().newCDPSession(page);
  await cdp.send("Input.imeSetComposition", { text: "ni", selectionStart: 2, selectionEnd: 2 });
  await cdp.send("Input.dispatchKeyEvent", { type: "keyDown", key: "Enter", text: "\r", windowsVirtualKeyCode: 229 });
  await cdp.send("Input.insertText", { text: "你" });
  assert.equal(await box.inputValue(), "wasd r你");
  await page.keyboard.press("Enter");
  await becomes(
    () => page.sent.filter(({ type }) => !["hello", "join", "ping", "pulse"].includes(type)),
    [{ type: "rename", name: "wasd r你" }],
  );
  await see(page, "wasd r你");
});

test("a stray restart key keeps the game unless it is confirmed", async () => {
  const page = await game2048();
  await page.keyboard.press("ArrowLeft");
  await inStatus(page, "running");
  await page.keyboard.press("r");
  await see(page, "End this game and start a new one?");
  await page.keyboard.press("Enter");
  await page.locator("dialog").waitFor({ state: "detached" });
  assert.equal((await snapshotOf(site.server, page.session)).status, "running");
  await page.keyboard.press("r");
  await press(page.locator("dialog"), "Restart");
  await inStatus(page, "waiting");
});

test("a swipe from just above the board moves before the finger lifts, chains turns, and scrolls nothing", async () => {
  const page = await game2048(PHONE);
  const board = await page.locator(".board").boundingBox();
  const [x, y] = [60, board.y - 6];
  const lift = await drag(
    page,
    [
      [0, 0],
      [0, 30],
      [0, 90],
      [0, 200],
      [60, 200],
      [120, 200],
    ].map(([dx, dy]) => ({ x: x + dx, y: y + dy })),
  );
  await becomes(() => movesSent(page), ["down", "right"]);
  await lift();
  assert.deepEqual(await page.evaluate(() => [scrollY, visualViewport.scale, visualViewport.pageTop]), [0, 1, 0]);
  assert.equal(ofType(page.sent, "hello").length, 1);
});

test("each direction button moves once, by finger or by keyboard", async () => {
  const page = await game2048(PHONE);
  for (const name of ["Up", "Left", "Down"]) await page.getByRole("button", { name, exact: true }).tap();
  await page.getByRole("button", { name: "Right" }).press("Enter");
  await becomes(() => movesSent(page), ["up", "left", "down", "right"]);
});

test("a tap on the board pauses Snake, and a swipe does not", async () => {
  const page = await site.host({ game: "snake", options: ENDLESS }, PHONE);
  await (
    await drag(page, [
      { x: 200, y: 300 },
      { x: 200, y: 360 },
    ])
  )();
  await inStatus(page, "running");
  assert.deepEqual(ofType(page.sent, "pause"), []);
  await page.locator("canvas").tap();
  await inStatus(page, "paused");
});

test("everything fits from 320 px to 4K, either way up", async () => {
  const page = await site.host({ game: "snake" }, PHONE);
  for (const [width, height] of [
    [320, 480],
    [568, 320],
    [844, 390],
    [3840, 2160],
  ]) {
    await page.setViewportSize({ width, height });
    const outside = () =>
      [...document.querySelectorAll("canvas, .button, .stats div, .tab")].flatMap((el) => {
        const box = el.getBoundingClientRect();
        return box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight ? [el.outerHTML] : [];
      });
    await becomes(() => page.evaluate(outside), []);
    await until(async () => (await page.locator("canvas").boundingBox()).height > Math.min(width, height) * 0.55);
  }
});

test("the game plays when localStorage throws", async () => {
  const init = () =>
    Object.defineProperty(window, "localStorage", {
      get: () => {
        throw new Error("denied");
      },
    });
  const page = await site.visit("#/play/2048/classic", { init });
  await inStatus(page, "waiting");
  for (const key of ["ArrowLeft", "ArrowRight"]) await page.keyboard.press(key);
  await until(() => ofType(page.received, "diff").length);
  await page.getByRole("button", { name: "Restart" }).waitFor();
});

test("a hidden tab pauses a solo Snake, which comes back with a countdown", async () => {
  const page = await site.host({ game: "snake", options: ENDLESS });
  await page.keyboard.press("ArrowDown");
  await inStatus(page, "running");
  await setHidden(page, true);
  await inStatus(page, "paused");
  await setHidden(page, false);
  await becomes(
    () => ofType(page.received, "status").map(({ status }) => status),
    ["running", "paused", "countdown", "running"],
  );
});

test("a tab hidden for a minute shows the current state in its first frame, on the same socket", async () => {
  const player = await site.client();
  const { session } = await player.ask({ type: "create", game: "snake", options: { ...ENDLESS, tick_ms: 20 } });
  const init = () => {
    const [now, request] = [performance.now.bind(performance), requestAnimationFrame];
    Object.assign(window, { skipped: 0, held: [] });
    performance.now = () => now() + window.skipped;
    window.requestAnimationFrame = (paint) => (document.hidden ? window.held.push(paint) : request(paint));
  };
  const page = await site.visit(`#/watch/${session}`, { init });
  await inStatus(page, "waiting");
  await until(() => ofType(page.received, "pong").length);
  await setHidden(page, true);
  player.send({ type: "start" });
  await until(() => ofType(page.received, "diff").length > 90);
  player.send({ type: "pause" });
  await inStatus(page, "paused");
  await page.evaluate("skipped = 60_000");
  await setHidden(page, false);
  const firstFrame = await page.evaluate(() => {
    window.held.shift()();
    return window.heads.map(({ cell }) => cell);
  });
  assert.deepEqual(firstFrame, [(await snapshotOf(site.server, session)).state.snakes[0].body[0]]);
  await until(() => ofType(page.received, "pong").length > 1);
  assert.equal(ofType(page.sent, "hello").length, 1);
});

test("countdowns are right on a device whose clock is a day off", async () => {
  const init = () => {
    const DAY_MS = 86_400_000;
    window.Date = class extends Date {
      constructor(...time) {
        super(...(time.length ? time : [Date.now()]));
      }
      static now = () => performance.timeOrigin + performance.now() + DAY_MS;
    };
  };
  const page = await site.host({ game: "2048", options: { seconds: 600 } }, { init });
  await page.keyboard.press("ArrowLeft");
  await until(async () => /^9:[2-5]\d$/.test(await page.locator(".time dd").textContent()));
});

test("the invite is copied on a plain-HTTP address", async () => {
  const page = await site.host({ game: "snake", mode: "arena" });
  assert.equal(await page.evaluate(() => navigator.clipboard), undefined);
  await press(page, "Copy link");
  await see(page, "Copied");
  await page.getByLabel("Your name").fill("");
  await page.keyboard.press("ControlOrMeta+v");
  assert.equal(await page.getByLabel("Your name").inputValue(), `${page.url().replace("#/", "")}?game=snake`);
});

test("2048 is spoken: each move, a blocked move, and the board on request", async () => {
  const board = [
    [0, 2, 2],
    [0, 0, 0],
    [0, 0, 0],
  ];
  const page = await site.host({ game: "2048", options: { board } });
  const spoken = () => page.locator("#speech").textContent();
  await page.keyboard.press("b");
  await becomes(spoken, "Row 1: empty, 2, 2. Row 2: empty, empty, empty. Row 3: empty, empty, empty.");
  await page.keyboard.press("ArrowUp");
  await becomes(spoken, "Nothing moves that way.");
  await page.keyboard.press("ArrowLeft");
  const [x, y, value] = (await until(() => ofType(page.received, "diff")[0])).spawn;
  await becomes(spoken, `Left. Plus 4, score 4. New ${value} in row ${y + 1}, column ${x + 1}.`);
  await becomes(async () => (await tilesOf(page))[y][x], value);
});

test("reduced motion stops every animation, and the mute is remembered", async () => {
  const page = await game2048({ reducedMotion: "reduce" });
  await page.evaluate(() => {
    window.motions = 0;
    for (const event of ["animationstart", "transitionrun"]) addEventListener(event, () => window.motions++);
  });
  await press(page, "Sound");
  for (const key of ["ArrowLeft", "ArrowRight"]) await page.keyboard.press(key);
  await until(() => ofType(page.received, "diff").length);
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  assert.equal(await page.evaluate("motions"), 0);
  await page.reload();
  await page.getByRole("button", { name: "Sound", pressed: false }).waitFor();
});
