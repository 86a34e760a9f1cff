// What people do with a replay: beat it, play on from it, learn from a loss, and project it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { AxeBuilder } from "@axe-core/playwright";
import { exposeSocket, inStatus, ofType, PHONE, press, see, tilesOf } from "./support/browser.js";
import { postScore } from "./support/client.js";
import { suite } from "./support/suite.js";
import { becomes, until } from "./support/wait.js";

const site = suite();
const KEYS = { up: "ArrowUp", down: "ArrowDown", left: "ArrowLeft", right: "ArrowRight" };
const CALM = { reducedMotion: "reduce" };

const textOf = (page, selector) => () => page.locator(selector).textContent();
/** Names in a sentence stand between marks that isolate their direction. */
const plain = (text) => text.replace(/[\u2068\u2069]/g, "");

async function expectAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id} at ${nodes.map(({ target }) => target)}`),
    [],
  );
}

/** Plain HTTP gives a script no way to read the clipboard, so this pastes it. */
async function clipboardOf(page) {
  const tab = await page.context().newPage();
  await tab.setContent("<textarea></textarea>");
  await tab.locator("textarea").press("Control+v");
  const text = await tab.locator("textarea").inputValue();
  await tab.close();
  return text;
}

test("Beat this shows the other score at the same move, through a reload, and says who won", async () => {
  const { replay, results } = await postScore(site.server, { name: "<i>Ada</i>" }, 20);
  const diffs = ofType((await site.server.get(`replays/${replay}`)).messages, "diff");
  const goal = results[0].score;
  const page = await site.visit(`#/replay/${replay}`, { ...PHONE, ...CALM, init: exposeSocket });
  const end = () => page.evaluate(() => window.socket.send(JSON.stringify({ type: "end" })));
  const verdict = async () => plain(await page.locator(".winner").textContent());
  async function copyMoves(moves) {
    for (const { dir, score } of moves) {
      const answered = ofType(page.received, "diff").length;
      await page.keyboard.press(KEYS[dir]);
      await until(() => ofType(page.received, "diff").length > answered);
      await becomes(() => page.locator(".stats dd").allTextContents(), [String(score), String(score)]);
    }
  }

  await page.getByRole("link", { name: "Beat this" }).click();
  await see(page, `To beat: ${goal}`);
  await see(page, "Unranked");
  assert.equal(await page.locator(".rival dt").textContent(), "<i>Ada</i>");
  await copyMoves(diffs.slice(0, 10));
  await page.getByRole("link", { name: /Home$/ }).click();
  await page.getByRole("link", { name: /^Continue 2048.*Beat this$/ }).click();
  await see(page, `To beat: ${goal}`);
  await page.reload();
  await becomes(textOf(page, ".rival dd"), String(diffs[9].score));
  await copyMoves(diffs.slice(10));
  await end();
  await becomes(verdict, "A tie with <i>Ada</i>.");
  await expectAccessible(page);

  await press(page, /^Play again/);
  await becomes(textOf(page, ".rival dd"), "0");
  await copyMoves(diffs.slice(0, 1));
  await end();
  await becomes(verdict, `<i>Ada</i> wins by ${goal - diffs[0].score}.`);

  await press(page, /^Play again/);
  await inStatus(page, "waiting");
  await copyMoves(diffs);
  await until(async () => {
    for (const key of Object.values(KEYS)) await page.keyboard.press(key);
    return ofType(page.received, "diff").at(-1).score > goal;
  });
  await end();
  const { score } = (await until(() => ofType(page.received, "over")[2])).results[0];
  await page.reload();
  await becomes(verdict, `You beat <i>Ada</i> by ${score - goal}!`);
});

test("a link opens at its move, play goes on from there with its score, and Back returns to it", async () => {
  const { replay } = await postScore(site.server, {}, 30, "original");
  const [board] = (await site.server.get(`replays/${replay}/moment?at=13`)).state.boards;
  const page = await site.visit(`#/replay/${replay}?at=12`, { locale: "zh-CN" });
  await see(page, "第 12 步");
  await page.keyboard.press("ArrowRight");
  await press(page, "从这里接着玩");
  await inStatus(page, "waiting");
  await becomes(() => tilesOf(page), board.cells);
  await becomes(textOf(page, ".score dd"), String(board.score));
  const { mode, ranked } = ofType(page.received, "snapshot")[0];
  assert.deepEqual({ mode, ranked }, { mode: "original", ranked: false });
  await page.goBack();
  await see(page, "第 13 步");
});

test("today's challenge offers no rehearsal, and a past one can be beaten and played on", async () => {
  const as = await site.client();
  async function replayOf(options) {
    await as.ask({ type: "create", game: "2048", mode: "daily", options });
    as.send({ type: "start" });
    return (await as.ask({ type: "leave" }, "over")).replay;
  }
  const today = await replayOf({});
  const past = await replayOf({ date: "2026-01-01" });
  const page = await site.visit(`#/replay/${today}`, { as });
  const offers = () => page.locator(".offers .button").allTextContents();
  const go = (hash) => page.goto(new URL(hash, page.url()).href);
  await becomes(offers, ["Share"]);
  await go(`#/beat/${today}`);
  await see(page, "Hidden until");
  await go(`#/replay/${past}`);
  await becomes(offers, ["Beat this", "Play on from here", "Share"]);
  await press(page, "Play on from here");
  await see(page, "2048 · Classic");
  await inStatus(page, "waiting");
});

test("a bot's author finds its death, sees where, copies what the bot was sent, and projects the round", async () => {
  const host = await site.client({ name: "Loop", bot: true });
  const options = { width: 12, height: 12, tick_ms: 20, seconds: 1, seed: "loss" };
  const { session } = await host.ask({ type: "create", game: "snake", mode: "arena", options });
  const bot = await site.client({ name: "Straight", bot: true, diffs: false });
  await bot.ask({ type: "join", session });
  const { replay } = await host.ask({ type: "start" }, "over");
  await until(() => ofType(bot.log, "over").length);
  const deaths = ofType(host.log, "diff").flatMap(({ tick, died = [] }) => died.map((death) => ({ tick, ...death })));
  const { tick } = deaths.find(({ seat, cause }) => seat === 1 && cause === "wall");
  const { state, seat, players } = ofType(bot.log, "snapshot").find(({ state }) => state.tick === tick - 1);

  const page = await site.visit(`#/replay/${replay}?player=${bot.player.id}&at=0`, CALM);
  const list = page.getByRole("combobox", { name: `Deaths (${deaths.length})` });
  await list.waitFor();
  const lines = (await list.locator("option").allTextContents()).map(plain);
  assert.equal(lines.length, deaths.length + 1);
  await list.selectOption({ index: lines.indexOf(`Tick ${tick}: Straight hit the wall`) });
  await becomes(textOf(page, ".counter"), `Tick ${tick}`);
  await page.locator(".marks i").last().click();
  await becomes(textOf(page, ".counter"), `Tick ${deaths.at(-1).tick}`);
  await page.getByRole("slider").fill(String(tick - 1));

  await press(page, "Coordinates: x, y");
  const [x, y] = state.snakes[1].body[0];
  await becomes(async () => {
    const column = await page.locator(".coordinates .x").nth(x).boundingBox();
    const row = await page.locator(".coordinates .y").nth(y).boundingBox();
    const canvas = await page.locator("canvas").boundingBox();
    const point = [column.x + column.width / 2, row.y + row.height / 2];
    await page.mouse.move(...point);
    const cell = [point[0] - canvas.x, point[1] - canvas.y].map((pixels) => Math.floor((12 * pixels) / canvas.width));
    return [cell, await page.locator(".coordinates .cell").textContent()];
  }, [[x, y], `${x}, ${y}`]);
  await expectAccessible(page);

  await press(page, "This moment");
  assert.equal(await page.evaluate(() => navigator.clipboard), undefined);
  await press(page, "Copy the state");
  const copied = await clipboardOf(page);
  assert.ok(copied.endsWith(`"state":${JSON.stringify(state)}}`), copied);
  assert.equal(JSON.parse(copied).seat, seat);
  assert.deepEqual(JSON.parse(copied).players, players);
  await expectAccessible(page);
  await press(page, "Copy a link to this moment");
  const linked = await site.tab(page.context(), await clipboardOf(page));
  await becomes(textOf(linked, ".counter"), `Tick ${tick - 1}`);
  await inStatus(linked, "paused");

  await press(linked, "Open on the projector");
  await linked.locator('[data-page="tv"] .outcome').getByText("Straight").first().waitFor();
  await expectAccessible(linked);
  await linked.keyboard.press("ArrowLeft");
  await becomes(textOf(linked, ".counter"), "Tick 49");
});
