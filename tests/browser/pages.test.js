// Leaderboards, players, languages, weight, and a game that the page has never heard of.

import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { test } from "node:test";
import { inStatus, movesSent, ofType, press, see } from "./support/browser.js";
import { postScore } from "./support/client.js";
import { underPrefix } from "./support/proxy.js";
import { suite } from "./support/suite.js";
import { becomes } from "./support/wait.js";

const site = suite();
const BUDGET_BYTES = 60_000;
const column = (page, kind) => page.locator(`td.${kind}`).allTextContents();

test("the leaderboard pages, finds you, keeps bots apart and stays current", async () => {
  const post = (hello, moves) => postScore(site.server, hello, moves, "original");
  const own = await post({ name: "Last" }, 12);
  await Promise.all(Array.from({ length: 11 }, (_, index) => post({ name: `Player ${index}` }, 70)));
  await post({ name: "Robot", bot: true }, 30);
  const page = await site.visit("#/scores", { as: own });
  await page.getByRole("radio", { name: "Original" }).check();
  await see(page, "1–10 of 12");
  await press(page, "Next");
  await becomes(() => column(page, "rank"), ["11", "12"]);
  await press(page, "Previous");
  await see(page, "1–10 of 12");
  await press(page, "Find me");
  await becomes(() => page.locator("tr[aria-current] bdi").allTextContents(), ["Last"]);
  await post({ name: "Newcomer" }, 70);
  await see(page, "of 13");
  await page.getByRole("radio", { name: "Today" }).check();
  await page.getByLabel("Bots").check();
  await becomes(() => column(page, "who"), ["Robot"]);
  await page.reload();
  await page.getByRole("link", { name: /^Replay of/ }).click();
  await page.getByRole("slider").waitFor();
});

test("a player sees their games, renames, and moves to another device", async () => {
  const own = await postScore(site.server, { name: "Ada" });
  await postScore(site.server, { token: own.token }, 40);
  const page = await site.visit("#/player", { as: own });
  await becomes(() => page.locator(".chart rect").count(), 2);
  assert.equal(await page.locator(".bests li").count(), 1);
  await page.getByLabel("Your name").fill("\u200b");
  await press(page, "Save");
  await see(page, "A name needs 1 to 24 visible characters");
  await page.getByLabel("Your name").fill("Ada L");
  await press(page, "Save");
  await page.getByRole("heading", { name: "Ada L" }).waitFor();

  await press(page, "Copy secret link");
  await page.getByLabel("Your name").fill("");
  await page.keyboard.press("ControlOrMeta+v");
  const other = await site.visit(new URL(await page.getByLabel("Your name").inputValue()).hash);
  await see(other, /Play as .Ada L/);
  assert.ok(!other.url().includes(own.token));
  await press(other, "Switch");
  await becomes(() => other.getByLabel("Your name").inputValue(), "Ada L");
  await becomes(() => other.locator(".chart rect").count(), 2);
});

test("the language follows the browser, errors included, and switches in mid-game without a new socket", async () => {
  const page = await site.visit("#/join/ZZZZZZ", { locale: "zh-CN" });
  await see(page, "找不到这个房间");
  await page.goto(page.url().replace("join/ZZZZZZ", "play/snake/classic"));
  await see(page, "贪吃蛇 · 经典");
  await page.getByLabel("语言").selectOption("en");
  await Promise.all([see(page, "Snake · Classic"), see(page, "Press an arrow key"), see(page, "Scores")]);
  assert.equal(ofType(page.sent, "hello").length, 2);
  await page.reload();
  await see(page, "Snake · Classic");
});

test("every language has the same keys and blanks as English, and translates only what the server names", async () => {
  const folder = new URL("../../static/assets/lang/", import.meta.url);
  const read = async (file) => Object.entries((await import(new URL(file, folder))).default);
  const blanks = (words) => Object.fromEntries(words.map(([key, text]) => [key, new Set(text.match(/{\w+}/g))]));
  const own = (words) => words.filter(([key]) => !key.startsWith("server."));
  const named = (await site.server.get("games")).games.flatMap(({ game, modes, options, details }) => [
    ...[game, `${game}.about`, ...details],
    ...modes.flatMap(({ mode }) => [mode, `${game}.${mode}`]),
    ...modes.flatMap(({ twists = [] }) => twists.map(({ name }) => `${game}.${name}`)),
    ...[...options, ...modes.flatMap((mode) => mode.options ?? [])].flatMap(({ name }) => [
      name,
      `${game}.option.${name}`,
    ]),
  ]);
  for (const feature of ["daily", "pages", "privacy", "replay", "series"]) {
    const [en, zh] = await Promise.all(["en", "zh"].map((code) => read(`../${feature}/lang/${code}.js`)));
    assert.deepEqual(blanks(zh), blanks(en), feature);
  }
  for (const file of await readdir(folder)) {
    const words = await read(file);
    assert.deepEqual(blanks(own(words)), blanks(own(await read("en.js"))), file);
    assert.deepEqual(
      words.flatMap(([key]) => key.match(/^server\.(.*)/)?.[1] ?? []).filter((key) => !named.includes(key)),
      [],
    );
  }
});

for (const [game, locale] of [
  ["2048", "en-US"],
  ["snake", "zh-CN"],
]) {
  test(`home and the first playable screen of ${game} weigh at most 60 KB together`, async (t) => {
    const page = await site.visit("", { locale });
    await page.locator(`.poster[href*="${game}"]`).click();
    await inStatus(page, "waiting");
    const sizes = await page.evaluate(() => performance.getEntries().flatMap((entry) => entry.encodedBodySize ?? []));
    const bytes = sizes.reduce((sum, size) => sum + size);
    t.diagnostic(`${bytes} bytes in ${sizes.length} files`);
    assert.ok(bytes > 0 && bytes <= BUDGET_BYTES, `${bytes} bytes`);
  });
}

test("a game that the page has never heard of needs only its view", async () => {
  // The server's 2048 under another name, with the smallest view that the interface allows.
  const via = await underPrefix(site.server, "/");
  site.defer(via.stop);
  const view = `export function createView(el) {
    let moves = 0;
    const show = () => { el.textContent = moves + " moves"; };
    return { show, apply: () => show(moves++), scores: () => [{ seat: 0, score: moves }] };
  }`;
  via.rewrite = (path, text) =>
    path === "/games"
      ? text.replace('"game":"2048"', '"game":"tiles"').replace('"title":"2048"', '"title":"Tiles"')
      : text;
  const init = () => {
    const [{ parse }, { send }] = [JSON, WebSocket.prototype];
    JSON.parse = (text) => parse(text.replace('"game":"2048"', '"game":"tiles"'));
    WebSocket.prototype.send = function (text) {
      send.call(this, text.replace('"game":"tiles"', '"game":"2048"'));
    };
  };
  const page = await site.visit("", { via, init, locale: "zh-CN" });
  await page.route("**/games/tiles.js", (route) => route.fulfill({ contentType: "text/javascript", body: view }));
  await page.getByRole("link", { name: "开玩 Tiles" }).click();
  await see(page, "0 moves");
  for (const key of ["ArrowLeft", "ArrowRight"]) await page.keyboard.press(key);
  await becomes(() => movesSent(page), ["left", "right"]);
  await see(page, /[12] moves/);
});

test("the lobby offers opponents only for a game that has them", async () => {
  const via = await underPrefix(site.server, "/");
  site.defer(via.stop);
  via.rewrite = (path, text) => (path === "/games" ? text.replace('"opponents":true', '"opponents":false') : text);
  const page = await site.visit("#/host/snake", { via });
  const adders = () => page.getByRole("button", { name: /opponent/ }).count();
  await becomes(adders, 2);
  await page.getByRole("radio", { name: /Race/ }).click();
  await becomes(adders, 0);
});

test("links are read in any letter case", async () => {
  const page = await site.visit("#/Scores?Game=Snake&mode=SPEEDUP");
  await becomes(
    () => page.getByRole("radio", { checked: true }).evaluateAll((all) => all.map(({ id }) => id)),
    ["game-snake", "mode-speedup", "period-all"],
  );
});
