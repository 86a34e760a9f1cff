// Both games played and watched, from the home page to the leaderboard and the replay.

import assert from "node:assert/strict";
import { test } from "node:test";
import { codeOf, exposeSocket, inStatus, ofType, press, see, tilesOf } from "./support/browser.js";
import { postScore, snapshotOf } from "./support/client.js";

import { ENDLESS, LAST_MOVE, suite } from "./support/suite.js";
import { becomes, until } from "./support/wait.js";

const site = suite();
const ARROWS = ["ArrowLeft", "ArrowDown", "ArrowRight", "ArrowUp"];
const answers = (page) => page.received.filter(({ type }) => type === "diff" || type === "blocked").length;
const heads = (page) => page.evaluate(() => window.heads);
const cellsOn = async (session) => (await snapshotOf(site.server, session)).state.boards[0].cells;

test("2048 is played from home, watched from the live list, and ends on the leaderboard", async () => {
  const rival = await postScore(site.server, { name: "Rival" }, 12);
  const player = await site.visit("", { reducedMotion: "reduce" });
  await player.getByRole("link", { name: "Classic" }).first().click();
  const session = await codeOf(player);
  for (const key of ARROWS) await player.keyboard.press(key);
  await becomes(() => answers(player), 4);

  const watcher = await site.visit("");
  await watcher.locator(`a[href="#/watch/${session}"]`).click();
  await see(player, "1 watching");
  await watcher.keyboard.press("ArrowLeft");
  await player.keyboard.press("ArrowLeft");
  await becomes(() => answers(player), 5);
  for (const page of [player, watcher]) await becomes(() => tilesOf(page), await cellsOn(session));
  assert.deepEqual(ofType(watcher.sent, "move"), []);

  while (!ofType(player.received, "over").length) {
    await player.evaluate(
      (keys) => {
        for (const code of keys)
          document.body.dispatchEvent(new KeyboardEvent("keydown", { code, key: code, bubbles: true }));
      },
      [...ARROWS, ...ARROWS, ...ARROWS],
    );
  }
  const { score } = ofType(player.received, "over")[0].results[0];
  assert.ok(score > rival.results[0].score);
  await see(player, "Personal best!");
  await see(player, /This game ranks 1 of \d/);
  await see(watcher, "Game over");
  await player.locator(".finish").getByRole("link", { name: "Scores" }).click();
  const scoreCell = player.locator("tr[aria-current] .strong");
  // The round's duration follows in the same cell.
  await becomes(() => scoreCell.evaluate((cell) => cell.firstChild.textContent), score.toLocaleString("en"));
});

test("the end of a round names the next player to beat, and one key starts another", async () => {
  const page = await site.visit("#/play/2048/original", { init: exposeSocket });
  const session = await codeOf(page);
  await postScore(site.server, { name: "Leader" }, 80, "original");
  const score = () => page.locator(".score dd").textContent();
  for (let move = 0; (await score()) === "0"; move++) {
    await page.keyboard.press(ARROWS[move % 4]);
    await becomes(() => answers(page), move + 1);
  }
  await page.evaluate(() => window.socket.send('{"type":"end"}'));
  await see(page, /Next to beat: .Leader/);
  await page.keyboard.press("r");
  await inStatus(page, "waiting");
  assert.equal(await score(), "0");
  assert.equal(await codeOf(page), session);
});

test("a 2048 move slides before the server has heard of it", async () => {
  const via = await site.network();
  const board = [
    [0, 2, 0, 2],
    [0, 0, 0, 8],
    [0, 0, 0, 0],
    [0, 0, 0, 0],
  ];
  const page = await site.host({ game: "2048", options: { board } }, { via });
  via.frozen = true;
  await page.keyboard.press("ArrowLeft");
  await becomes(
    () => tilesOf(page),
    [
      [4, 0, 0, 0],
      [8, 0, 0, 0],
      [0, 0, 0, 0],
      [0, 0, 0, 0],
    ],
  );
  assert.equal(await page.locator(".score dd").textContent(), "4");
  assert.deepEqual(await cellsOn(page.session), board);
});

test("fast play on a slow network drops no move and ends on the server's board", async () => {
  const page = await site.host(
    { game: "2048", options: { size: 6 } },
    { via: await site.network({ rtt: 150, jitter: 20 }) },
  );
  for (let move = 0; move < 60; move++) await page.keyboard.press(ARROWS[Math.floor(move * 1.4) % 4]);
  await becomes(() => answers(page), 60);
  await becomes(() => tilesOf(page), await cellsOn(page.session));
});

test("making 2048 is celebrated, also when the same move ends the game", async () => {
  const board = [[1024, 1024, 32, 64], ...LAST_MOVE.slice(1)];
  const page = await site.host({ game: "2048", options: { board } });
  await page.keyboard.press("ArrowLeft");
  await Promise.all([see(page, "You made 2048!"), see(page, "Game over")]);
});

test("Snake is played, paused and watched, and both see the server's head", async () => {
  const player = await site.host({ game: "snake", options: ENDLESS });
  const watcher = await site.visit(`#/watch/${player.session}`);
  await player.keyboard.press("ArrowDown");
  await until(() => ofType(watcher.received, "diff").some(({ steps }) => steps === "D"));
  await player.locator("canvas").click();
  await inStatus(watcher, "paused");
  const [x, y] = (await snapshotOf(site.server, player.session)).state.snakes[0].body[0];
  const drawn = async (page) => (await heads(page)).map((head) => [...head.cell, head.facing]);
  for (const page of [player, watcher]) await becomes(() => drawn(page), [[x, y, "down"]]);
  await player.keyboard.press("p");
  await inStatus(watcher, "running");
});

test("a snake that hits the wall is told so, and the round is over", async () => {
  const page = await site.visit("#/play/snake/classic");
  await inStatus(page, "waiting");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowUp");
  await Promise.all([see(page, "You hit the wall"), see(page, "Game over")]);
});

test("two quick turns make a U-turn, and of twenty at most three are sent", async () => {
  const page = await site.host({ game: "snake", options: ENDLESS });
  await page.evaluate(() => {
    for (let turn = 0; turn < 20; turn++) {
      const code = turn % 2 ? "ArrowLeft" : "ArrowDown";
      document.body.dispatchEvent(new KeyboardEvent("keydown", { code, key: code, bubbles: true }));
    }
  });
  await becomes(
    () =>
      ofType(page.received, "diff")
        .slice(0, 5)
        .map(({ steps }) => steps)
        .join(""),
    "DLDDD",
  );
  assert.deepEqual(
    ofType(page.sent, "move").map(({ tick }) => tick),
    [1, 2, 3],
  );
});

test("a held key does not delay the next turn", async () => {
  const page = await site.host({ game: "snake", options: ENDLESS });
  for (let repeat = 0; repeat < 30; repeat++) await page.keyboard.down("ArrowRight");
  await page.keyboard.press("ArrowUp");
  await becomes(() => ofType(page.sent, "move").map(({ dir }) => dir), ["up"]);
  await until(() => ofType(page.received, "diff").some(({ steps }) => steps === "U"));
});

test("the page's slide agrees with the server on every move of whole games", async () => {
  const { slide } = await import("../../static/assets/games/2048/slide.js");
  const client = await site.client({ diffs: false });
  let checked = 0;
  for (const size of [3, 4, 5, 8]) {
    let { state, status } = await client.ask({
      type: "create",
      game: "2048",
      options: { size, seed: `slide ${size}` },
    });
    client.send({ type: "start" });
    for (let move = 0; move < 400 && status !== "over"; move++) {
      const [{ cells, score }] = state.boards;
      const dir = ["left", "down", "right", "up"][Math.floor(move * Math.SQRT2 * move) % 4];
      const expected = slide(cells, dir);
      if (["left", "up", "right", "down"].every((way) => !slide(cells, way).slides.length)) break;
      const answer = await client.ask({ type: "move", dir }, expected.slides.length ? "snapshot" : "blocked");
      if (answer.type === "blocked") continue;
      ({ state, status } = answer);
      const added = state.boards[0].cells.flat().map((value, cell) => [expected.cells.flat()[cell], value]);
      assert.match(JSON.stringify(added.filter(([ours, theirs]) => ours !== theirs)), /^\[\[0,[24]]]$/);
      assert.equal(state.boards[0].score, score + expected.gain);
      checked++;
    }
    await client.ask({ type: "leave" }, "left");
  }
  assert.ok(checked > 800, `only ${checked} moves`);
});

test("a replay plays, steps, scrubs and changes speed", async () => {
  const { replay, results } = await postScore(site.server, {});
  const { messages } = await site.server.get(`replays/${replay}`);
  const diffs = ofType(messages, "diff");
  const page = await site.visit(`#/replay/${replay}`);
  const scrubber = page.getByRole("slider");
  const score = () => page.locator(".score dd").textContent();
  await becomes(() => scrubber.inputValue(), String(diffs.length));
  await becomes(score, String(results[0].score));
  await scrubber.fill("0");
  await becomes(() => tilesOf(page), messages[0].state.boards[0].cells);
  await scrubber.fill("10");
  await press(page, "Step forward");
  await becomes(score, String(diffs[10].score));
  await press(page, "Step back");
  assert.equal(await scrubber.inputValue(), "10");
  await page.getByRole("radio", { name: "4×" }).check();
  await press(page, "Play");
  await becomes(() => scrubber.inputValue(), String(diffs.length));
});

test("a Snake replay ends where the snake did", async () => {
  const client = await site.client();
  await client.ask({ type: "create", game: "snake", options: { width: 12, height: 12, tick_ms: 40 } });
  const { replay } = await client.ask({ type: "start" }, "over");
  const page = await site.visit(`#/replay/${replay}`);
  await see(page, "hit the wall");
  await page.getByRole("slider").fill("4");
  await becomes(async () => (await heads(page)).map(({ cell }) => cell), [[6, 0]]);
});

test("options from the form reach the server, and make the round unranked", async () => {
  const page = await site.visit("#/play/2048/classic");
  await press(page, "Options");
  await page.locator("input[name=board]").fill("2 0 0 / 0 4 0 / 0 0 8");
  await press(page, "Apply");
  await becomes(
    () => tilesOf(page),
    [
      [2, 0, 0],
      [0, 4, 0],
      [0, 0, 8],
    ],
  );
  await see(page, "Unranked");
});
