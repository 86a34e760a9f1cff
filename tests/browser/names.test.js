// Names, identities on shared computers, and what the scores and a player's page say.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { codeOf, PHONE, press, see } from "./support/browser.js";
import { postScore } from "./support/client.js";
import { LAST_MOVE, suite } from "./support/suite.js";
import { becomes } from "./support/wait.js";

const site = suite();
const barName = (page) => page.locator('.bar a[href="#/player"] bdi').textContent();
const stored = (page, key) => page.evaluate((key) => localStorage[`gridcade/${key}`], key);

async function saveName(page, name, label = "Your name", save = "Save") {
  await page.getByLabel(label).fill(name);
  await press(page, save);
}

test("a board keeps the player who was found, dates old scores, and exports under its own name", async () => {
  const post = (hello, moves) => postScore(site.server, hello, moves, "original");
  const own = await post({ name: "Last" }, 12);
  await Promise.all(Array.from({ length: 11 }, () => post({}, 70)));
  const page = await site.visit("#/scores?game=2048&mode=original", { as: own });
  const found = () => page.locator("tr[aria-current] bdi").allTextContents();
  await press(page, "Find me");
  await becomes(found, ["Last"]);
  await page.getByRole("radio", { name: "Classic" }).check();
  await see(page, "No scores here yet");
  await page.getByRole("radio", { name: "Original" }).check();
  await page.getByRole("radio", { name: "This week" }).check();
  await becomes(found, ["Last"]);
  const row = page.locator("tr[aria-current]");
  assert.match(await row.innerText(), /\b0:\d\d\b/);
  assert.equal(await row.locator(".action a").getAttribute("href"), `#/replay/${own.replay}?player=${own.player.id}`);

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export CSV").click()]);
  assert.equal(download.suggestedFilename(), "gridcade-2048-original-week.csv");
  assert.match(download.url(), /limit=all/);
  assert.equal((await readFile(await download.path(), "utf8")).trim().split("\n").length, 13);

  const year = new Date().getFullYear();
  await page.clock.setFixedTime(new Date(year + 2, 5));
  await page.reload();
  await see(page, String(year));
});

test("a player's page keeps unranked games apart, and private parties to themselves", async () => {
  const own = await postScore(site.server, { name: "Ada" });
  const ada = await site.client({ token: own.token });
  await ada.ask({ type: "create", game: "2048", options: { board: LAST_MOVE } });
  await ada.ask({ type: "start" }, "status");
  await ada.ask({ type: "move", dir: "left" }, "over");
  await ada.ask({ type: "create", game: "2048", mode: "race", private: true });
  ada.send({ type: "start" });
  await becomes(() => ada.log.at(-1).status, "running");
  for (const dir of ["left", "down", "right"]) ada.send({ type: "move", dir });
  await ada.ask({ type: "end" }, "over");

  const page = await site.visit("#/player", { as: own });
  await see(page, "Private party");
  await see(page, `One game, with ${own.results[0].score}`);
  await page.getByRole("radio", { name: "2048 · Classic · Unranked" }).check();
  await see(page, "One unranked game");
  const stranger = await site.visit(`#/player/${own.player.id}`);
  await becomes(() => stranger.locator("tbody tr").count(), 2);
});

test("a secret link survives a reload, warns before it replaces someone, and is refused if mistyped", async () => {
  const ada = await postScore(site.server, { name: "Ada" });
  const bob = await postScore(site.server, { name: "Bob" });
  const mistyped = ada.token.replace(/.$/, (digit) => (digit === "0" ? "1" : "0"));
  const page = await site.visit(`#/identity/${mistyped}`, { as: bob });
  await see(page, "No player has this link");
  assert.equal(await page.getByRole("button", { name: "Switch" }).count(), 0);
  await page.goto(`${page.url()}/${ada.token}`);
  await see(page, /Play as .Ada/);
  await page.reload();
  await see(page, /will forget .Bob/);
  assert.ok(!page.url().includes(ada.token));
  await press(page, "Switch");
  await page.getByRole("heading", { name: "Ada" }).waitFor();

  await site.client({ token: ada.token, name: "Grace" });
  await page.getByRole("link", { name: "Scores" }).click();
  await becomes(() => barName(page), "Grace");
});

test("the next pupil starts as a new player, and the last one's link and scores still stand", async () => {
  const page = await site.visit("#/player", { locale: "zh-CN" });
  await saveName(page, "sh1t", "你的名字", "保存");
  await see(page, "名字里有不允许使用的词");
  await page.getByLabel("语言").selectOption("en");
  await saveName(page, "buy-coins.example");
  await see(page, "A name cannot be a web address");
  await saveName(page, "First");
  await see(page, "Saved");
  const first = await postScore(site.server, { token: await stored(page, "token") });
  await page.evaluate(() => localStorage.setItem("gridcade/seeds", '[{"session":"K7QM2X","seed":"mine"}]'));
  const otherTab = await site.tab(page.context(), page.url());
  await otherTab.getByRole("heading", { name: "First" }).waitFor();

  await page.getByRole("link", { name: "Not you?" }).click();
  await see(page, /will forget .First/);
  await press(page, "Copy secret link");
  await press(page, "Start as a new player");
  await see(page, "No games yet");
  await page.getByLabel("Your name").fill("");
  await page.keyboard.press("ControlOrMeta+v");
  assert.ok((await page.getByLabel("Your name").inputValue()).endsWith(`#/identity/${first.token}`));
  await saveName(page, "Second");
  await otherTab.locator(".home").waitFor();
  await otherTab.locator(".bar").getByText("Second").waitFor();
  assert.equal(await stored(page, "seeds"), undefined);
  assert.equal((await site.server.get(`players/${first.player.id}`)).player.name, "First");

  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await page.locator(".bar").getByText("Second").waitFor();
});

test("a host resets one name or everyone's, and whoever it happens to is told", async () => {
  const host = await site.visit("#/host/snake");
  const rude = await site.client({ name: "Mr Smith smells" });
  const phone = await site.visit(`#/join/${await codeOf(host)}`, { as: rude, ...PHONE });
  await see(host, "Mr Smith smells");
  await host.getByText("Reset a name").click();
  await host.getByRole("button", { name: /^Reset: / }).click();
  await see(phone, "In this party you are");
  await becomes(() => host.getByText("Mr Smith").count(), 0);
  await host.getByRole("button", { name: /^Undo: / }).click();
  await see(host, "Mr Smith smells");

  await site.client({ token: rude.token, name: "Sorry" });
  await becomes(() => barName(phone), "Sorry");
  await host.getByLabel("Generated names for everyone").click();
  await see(host, "In this party you are");
  await becomes(() => host.getByText("Sorry").count(), 0);
  assert.equal(await barName(phone), "Sorry");
});
