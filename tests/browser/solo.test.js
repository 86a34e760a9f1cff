// Solo play off the intended path: controls beside the game, options, stray taps, unfinished games and the end card.

import assert from "node:assert/strict";
import { test } from "node:test";
import { codeOf, exposeSocket, inStatus, movesSent, ofType, PHONE, press, see, tilesOf } from "./support/browser.js";
import { postScore, snapshotOf } from "./support/client.js";
import { ENDLESS, LAST_MOVE, suite } from "./support/suite.js";
import { becomes, until } from "./support/wait.js";

const site = suite();
/** Right from the start, it hits the wall in three quick steps. */
const SHORT_SNAKE = { game: "snake", options: { width: 5, height: 5, tick_ms: 20 } };

const box = (page, name) => page.locator(`input[name=${name}]`);
const dialogsGone = (page) => becomes(() => page.locator("dialog").count(), 0);
const question = (page) => page.getByRole("dialog", { name: /^End / });

async function centerOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** The types of the messages that the page has sent, once everything before now is among them. */
async function commandsSent(page) {
  const marks = ofType(page.sent, "sync").length;
  await page.evaluate(() => window.socket.send('{"type":"sync"}'));
  await until(() => ofType(page.sent, "sync").length > marks);
  return page.sent.map(({ type }) => type).filter((type) => !["hello", "join", "ping", "pulse", "sync"].includes(type));
}

async function running2048(device) {
  const page = await site.host({ game: "2048" }, { init: exposeSocket, ...device });
  await page.keyboard.press("ArrowLeft");
  await inStatus(page, "running");
  return page;
}

/** Whether nothing, such as a dialog's backdrop, is drawn over the text. */
function isOnTop(page, text) {
  return page.getByText(text).evaluate((el) => {
    const { x, y, width, height } = el.getBoundingClientRect();
    el.style.pointerEvents = "auto";
    return el.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
}

test("after a pointer has used a control, the keys belong to the game again", async () => {
  const page = await site.host({ game: "snake", options: ENDLESS });
  const language = page.locator("#language");
  await language.dispatchEvent("pointerdown");
  await language.focus();
  await language.selectOption("zh");
  await see(page, "贪吃蛇");
  await page.keyboard.press("ArrowDown");
  await becomes(() => movesSent(page), ["down"]);
  await language.focus();
  await page.keyboard.press("ArrowLeft");
  await becomes(() => movesSent(page), ["down", "left"]);
  assert.equal(await language.inputValue(), "zh");

  await press(page, "声音");
  await page.keyboard.press("Space");
  await inStatus(page, "paused");
  assert.equal(await page.locator("#sound").getAttribute("aria-pressed"), "false");

  await press(page, "邀请");
  await page.locator("dialog").waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Escape");
  await dialogsGone(page);
  await page.keyboard.press("Space");
  await inStatus(page, "running");
  assert.equal(await page.locator("dialog").count(), 0);
});

test("a control that was reached with Tab keeps its keys", async () => {
  const page = await site.host({ game: "snake" });
  await press(page, "Sound");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  await page.getByRole("button", { name: "Sound", pressed: true }).waitFor();
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("ArrowDown");
  await see(page, "贪吃蛇");
  assert.deepEqual(ofType(page.sent, "start"), []);
});

test("a replay keeps its keys after a click on the scrubber or a speed", async () => {
  const { replay } = await postScore(site.server, {}, 60);
  const page = await site.visit(`#/replay/${replay}`);
  const scrubber = page.getByRole("slider");
  await scrubber.click();
  const position = Number(await scrubber.inputValue());
  await page.getByRole("radio", { name: "0.5×" }).click();
  await page.keyboard.press("ArrowRight");
  assert.equal(Number(await scrubber.inputValue()), position + 1);
  assert.ok(await page.getByRole("radio", { name: "0.5×" }).isChecked());
  await scrubber.click();
  await page.keyboard.press("Space");
  await until(async () => Number(await scrubber.inputValue()) > position + 1);
});

test("options change nothing until Apply, and ask before they end a game", async () => {
  const page = await running2048();
  await press(page, "Options");
  await press(page, "Apply");
  await dialogsGone(page);

  await press(page, "Options");
  await press(page, "Use the usual rules");
  await box(page, "size").fill(" ５ ");
  await page.getByRole("radio", { name: /Snake · Classic/ }).check();
  await box(page, "wrap").waitFor();
  await page.getByRole("radio", { name: /Original/ }).check();
  await press(page, "Apply");
  await press(question(page), "Cancel");
  assert.deepEqual(await commandsSent(page), ["start", "move"]);

  await press(page, "Apply");
  await press(question(page), "Restart");
  await dialogsGone(page);
  const { mode, options, status } = await snapshotOf(site.server, page.session);
  assert.deepEqual({ mode, options, status }, { mode: "original", options: { size: 5 }, status: "waiting" });
});

test("a refused option stays in its box, with the reason in the page's language", async () => {
  const page = await site.host({ game: "2048" }, { locale: "zh-CN" });
  await press(page, "选项");
  for (const [name, text, reason] of [
    ["size", "9", "请输入 3 到 8 的整数"],
    ["board", "two 0 0", "请逐行输入整数"],
    ["board", "3 0 0 / 0 0 0 / 0 0 0", "棋盘须是 3 到 8 行的正方形"],
  ]) {
    await box(page, name).fill(text);
    await press(page, "应用");
    await see(page, reason);
    assert.equal(await page.locator("[aria-invalid]").inputValue(), text);
    await box(page, name).fill("");
  }
  assert.equal(await page.getByText("1099511627776").count(), 0);
  await box(page, "board").fill("[[2，0，0],[0,0,0],[0,0,4]]");
  await press(page, "应用");
  await dialogsGone(page);
  await becomes(async () => (await tilesOf(page)).flat(), [2, 0, 0, 0, 0, 0, 0, 0, 4]);
});

test("a seed is there on reopening and after a reload, until the usual rules are applied", async () => {
  const page = await site.host({ game: "2048" });
  const change = async (edit) => {
    await press(page, "Options");
    await edit();
    await press(page, "Apply");
    await dialogsGone(page);
  };
  await change(() => box(page, "seed").fill("class 4b"));
  await page.reload();
  await change(() => box(page, "size").fill("5"));
  assert.deepEqual(ofType(page.sent, "again").at(-1).options, { size: 5, seed: "class 4b" });
  await change(() => press(page, "Use the usual rules"));
  assert.equal((await snapshotOf(site.server, page.session)).ranked, true);
  await press(page, "Options");
  assert.equal(await box(page, "seed").inputValue(), "");
});

test("a lobby keeps a seed and a refused board too", async () => {
  const page = await site.host({ game: "2048", mode: "race" });
  await page.locator("summary", { hasText: "Options" }).click();
  await box(page, "seed").fill("final");
  await press(page, "Apply");
  await see(page, "Round 1 · Unranked");
  await box(page, "board").fill("2 0");
  await press(page, "Apply");
  await see(page, "The board must be a square");
  assert.equal(await box(page, "seed").inputValue(), "final");
  await press(page, "Use the usual rules");
  await becomes(async () => (await snapshotOf(site.server, page.session)).ranked, true);
});

test("the Share dialog says that a name was refused or saved, and that the link was copied", async () => {
  const page = await site.host({ game: "2048" });
  await press(page, "Invite");
  await page.getByLabel("Your name").fill("\u200b");
  await press(page, "Save");
  assert.ok(await isOnTop(page, "A name needs 1 to 24 visible characters"));
  await page.getByLabel("Your name").fill("Ada");
  await press(page, "Save");
  assert.ok(await isOnTop(page, "Saved"));
  await Promise.all([until(() => isOnTop(page, "Copied")), press(page, "Copy link")]);
});

test("the end card takes no tap before it can be seen", async () => {
  const page = await site.host(SHORT_SNAKE, { ...PHONE, init: exposeSocket });
  const cdp = await page.context().newCDPSession(page);
  await cdp.send("Animation.setPlaybackRate", { playbackRate: 0 });
  await page.keyboard.press("ArrowRight");
  const { x, y } = await centerOf(page.getByRole("button", { name: "Play again" }));
  await page.touchscreen.tap(x, y);
  assert.deepEqual(await commandsSent(page), ["start"]);
  await cdp.send("Animation.setPlaybackRate", { playbackRate: 1 });
  await page.getByRole("button", { name: "Play again" }).tap();
  await inStatus(page, "waiting");
});

for (const pointer of ["finger", "mouse"]) {
  test(`a double tap on Play again with a ${pointer} does not start the next round`, async () => {
    const page = await site.host(SHORT_SNAKE, { ...PHONE, init: exposeSocket });
    const cdp = await page.context().newCDPSession(page);
    await page.keyboard.press("ArrowRight");
    await page.locator(".finish:not(.arriving)").waitFor();
    const point = await centerOf(page.getByRole("button", { name: "Play again" }));
    // The taps carry their own times, so the machine's speed plays no part.
    const began = Date.now() / 1000;
    const tap = async (clickCount, seconds) => {
      const timestamp = began + seconds;
      if (pointer === "mouse") {
        for (const type of ["mousePressed", "mouseReleased"]) {
          await cdp.send("Input.dispatchMouseEvent", { type, ...point, button: "left", clickCount, timestamp });
        }
      } else {
        await cdp.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [point], timestamp });
        await cdp.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [], timestamp });
      }
    };
    await tap(1, 0);
    await see(page, "Swipe to begin");
    await tap(2, 0.2);
    assert.deepEqual(await commandsSent(page), ["start", "again"]);
    assert.equal(await page.locator(".stage").getByText("You hit the wall").count(), 0);
    await tap(1, 1);
    await becomes(() => ofType(page.sent, "start").length, 2);
  });
}

test("a first key into the wall does not start the round", async () => {
  const page = await site.host({ game: "snake" }, { init: exposeSocket });
  await Promise.all([see(page, "The wall is that way"), page.keyboard.press("ArrowUp")]);
  assert.deepEqual(await commandsSent(page), []);
  await page.keyboard.press("ArrowDown");
  await until(() => ofType(page.received, "diff").some(({ steps }) => steps === "D"));
});

test("home tells unfinished games apart, reaches them all, and ends one", async () => {
  const as = await site.client();
  const sessions = [];
  for (const tile of [2, 4, 8, 16, 32]) {
    const client = await site.client({ token: as.token });
    const board = [
      [tile, tile, 0],
      [0, 0, 0],
      [0, 0, 0],
    ];
    const options = tile === 2 ? { board, seconds: 90 } : { board };
    sessions.push((await client.ask({ type: "create", game: "2048", options })).session);
    client.send({ type: "start" });
    await client.ask({ type: "move", dir: "left" }, "diff");
    client.close();
  }
  const page = await site.visit("", { as });
  const scores = async () => {
    const rows = await page.locator(".unfinished li").allTextContents();
    return rows.map((text) => Number(text.match(/Score (\d+)/)[1])).sort((a, b) => a - b);
  };
  await press(page, "Show 2 more");
  await becomes(scores, [4, 8, 16, 32, 64]);
  await see(page, "Board 3×3 · Time 1:30");

  await press(page, /^End .*Score 16 /);
  await press(question(page), "End");
  await becomes(scores, [4, 8, 32, 64]);
  const { recent } = await site.server.get(`players/${as.player.id}`);
  assert.deepEqual(
    recent.map(({ score }) => score),
    [16],
  );
  await page.getByRole("link", { name: /Score 8 / }).click();
  assert.equal(await codeOf(page), sessions[1]);
});

test("the end card says why the game is over, also to a spectator and after a reload", async () => {
  const snake = await site.host(SHORT_SNAKE);
  const watcher = await site.visit(`#/watch/${snake.session}`);
  await inStatus(watcher, "waiting");
  await snake.keyboard.press("ArrowRight");
  for (const text of ["Game over", "You hit the wall", "Time 0:00"]) await see(snake.locator(".finish"), text);
  await see(watcher.locator(".finish"), /. hit the wall/);
  await snake.reload();
  await see(snake.locator(".finish"), "The snake crashed");

  for (const [options, why] of [
    [{ board: LAST_MOVE }, "No moves left"],
    [{ seconds: 1 }, "Time is up"],
  ]) {
    const page = await site.host({ game: "2048", options });
    await page.keyboard.press("ArrowLeft");
    await see(page.locator(".finish"), why);
  }
  const early = await site.host({ game: "2048", options: { seconds: 600 } }, { init: exposeSocket });
  await early.keyboard.press("ArrowLeft");
  await inStatus(early, "running");
  await early.evaluate(() => window.socket.send(JSON.stringify({ type: "end" })));
  await see(early.locator(".finish"), "Game over");
  assert.doesNotMatch(await early.locator(".finish").innerText(), /Time is up/);
});

test("the end card places this game beside the best, and says when it cannot", async () => {
  const as = await postScore(site.server, {}, 70, "original");
  await postScore(site.server, {}, 70, "original");
  const page = await site.visit("#/play/2048/original", { as, init: exposeSocket });
  await inStatus(page, "waiting");
  const answers = () => ofType(page.received, "diff").length + ofType(page.received, "blocked").length;
  for (let move = 0; !ofType(page.received, "diff").at(-1)?.score; move++) {
    await page.keyboard.press(["ArrowLeft", "ArrowDown", "ArrowRight", "ArrowUp"][move % 4]);
    await becomes(answers, move + 1);
  }
  await page.route("**/scores?*", (route) => route.abort());
  await page.evaluate(() => window.socket.send('{"type":"end"}'));
  await see(page, "The rank could not be fetched");
  await page.unrouteAll();
  await press(page, "Try again");
  await see(page, "This game would rank 3");
  await see(page, new RegExp(`Best: ${as.results[0].score}, rank [12] of 2`));
});

test("the code of a full quick match watches it, and says why", async () => {
  const { session } = await (await site.client()).ask({ type: "match", game: "2048", mode: "race" });
  for (let seat = 1; seat < 64; seat++) await (await site.client()).ask({ type: "join", session });
  const page = await site.visit(`#/join/${session}`);
  await see(page, "No seat is free, so you are watching");
});
