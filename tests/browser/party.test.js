// Playing together: a party with a host, a phone and a projector; quick matches; and the TV.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { codeOf, drag, inStatus, movesSent, ofType, PHONE, press, see } from "./support/browser.js";
import { snapshotOf } from "./support/client.js";
import { startServer } from "./support/server.js";
import { LAST_MOVE, suite } from "./support/suite.js";
import { becomes, until } from "./support/wait.js";

const site = suite();

async function endRound(host) {
  await press(host, "End round");
  await press(host.locator("dialog"), "End round");
}

test("a host, a phone and a projector go through two rounds to a podium", async () => {
  const host = await site.visit("");
  await host.getByRole("link", { name: "Host Snake" }).click();
  const session = await codeOf(host);
  const projector = await site.visit(`#/tv/${session}`);
  await projector.locator(".qr svg").waitFor();
  const phone = await site.visit("", PHONE);
  await phone.getByLabel("Have a code?").fill(` ${session.toLowerCase()} `);
  await phone.keyboard.press("Enter");
  await phone.getByLabel("Your name").fill("小明 🐍");
  await press(phone, "Save");
  await press(host, "Add easy opponent");
  for (const page of [host, phone, projector]) await Promise.all([see(page, "3 players"), see(page, "小明 🐍")]);
  assert.equal(await phone.getByRole("button", { name: "Start" }).count(), 0);

  await press(host, "Start");
  await inStatus(phone, "running");
  await until(() => projector.evaluate(() => window.heads.length > 0));
  assert.equal(await projector.locator(".standings li").count(), 3);
  await endRound(host);
  for (const page of [host, phone, projector]) await see(page, "This round");

  await press(host, "Change game");
  await host.getByRole("radio", { name: /2048 · Race/ }).click();
  await see(phone, "2048 · Race");
  await host.getByLabel("I want to play").click();
  await see(projector, "2 players");
  await host.reload();
  await press(host, "Start");
  await inStatus(phone, "running");
  await (
    await drag(
      phone,
      [
        [200, 300],
        [140, 300],
        [140, 380],
      ].map(([x, y]) => ({ x, y })),
    )
  )();
  await becomes(() => movesSent(phone), ["left", "down"]);
  assert.equal(await projector.locator(".board").count(), 2);
  await endRound(host);
  await press(host, "Podium");

  const { party } = await until(async () => {
    const snapshot = await snapshotOf(site.server, session);
    return snapshot.party.podium && snapshot;
  });
  assert.equal(party.rounds, 2);
  const names = party.standings.map(({ name }) => name);
  for (const page of [host, phone, projector]) await becomes(() => page.locator(".steps bdi").allTextContents(), names);
  assert.equal(await projector.locator("button:visible, a:visible, input:visible").count(), 0);
  assert.ok(await projector.locator(".qr").isVisible());
  const [download] = await Promise.all([
    host.waitForEvent("download"),
    host.getByRole("link", { name: "Export CSV" }).click(),
  ]);
  assert.match(await readFile(await download.path(), "utf8"), /小明 🐍/);
});

test("players who tie share a step of the podium", async () => {
  const host = await site.client({ name: "Ada" });
  const { session } = await host.ask({ type: "create", game: "2048", mode: "race", options: { board: LAST_MOVE } });
  for (const name of ["Bo", "Cy", "Di"]) await (await site.client({ name })).ask({ type: "join", session });
  const projector = await site.visit(`#/tv/${session}`);
  host.send({ type: "start" });
  await until(() => ofType(host.log, "status").some(({ status }) => status === "running"));
  await host.ask({ type: "move", dir: "left" }, "diff");
  await host.ask({ type: "end" }, "over");
  host.send({ type: "podium" });
  const steps = () => Promise.all([1, 2, 3].map((place) => projector.locator(`.place-${place} bdi`).allTextContents()));
  await becomes(async () => (await steps()).map((names) => names.sort()), [["Ada"], ["Bo", "Cy", "Di"], []]);
});

test("a wrong code can be corrected with a pasted link, and someone else's solo game is watched", async () => {
  const page = await site.visit("#/join/ZZZZZZ");
  await see(page, "No such game");
  const box = page.getByLabel("Have a code?");
  assert.equal(await box.inputValue(), "ZZZZZZ");
  const { session } = await (await site.client({ name: "Solo" })).ask({ type: "create", game: "2048" });
  await box.fill(`Come along: ${page.url().replace("ZZZZZZ", session.toLowerCase())}!`);
  await press(page, "Join");
  await see(page, "Solo");
  assert.ok(page.url().endsWith(`#/watch/${session}`));
  assert.equal(await page.getByText("No seat is free").count(), 0);
});

test("a latecomer to a battle is asked for a name, and told that they play next", async () => {
  const host = await site.client();
  const options = { wrap: true, tick_ms: 1000 };
  const { session } = await host.ask({ type: "create", game: "snake", mode: "battle", options });
  host.send({ type: "add_opponent" });
  host.send({ type: "start" });
  await until(() => ofType(host.log, "status").some(({ status }) => status === "running"));
  const page = await site.visit(`#/join/${session}`, PHONE);
  await see(page.locator("dialog"), "You play in the next round");
  await page.getByRole("textbox").fill("x".repeat(25));
  await press(page, "Save");
  await see(page, "A name needs");
  await page.getByRole("textbox").fill("Late Lou");
  await press(page, "Save");
  await page.locator("dialog").waitFor({ state: "detached" });
  await see(page, "You play in the next round");
  host.send({ type: "again" });
  await see(page, "3 players");
  await see(page.locator(".people"), "Late Lou");
});

test("a quick match starts by itself, against marked opponents, and has a button to leave", async () => {
  const page = await site.visit("#/play/2048/race");
  await inStatus(page, "running");
  await page
    .locator(".standings")
    .getByRole("img", { name: /^Built-in opponent/ })
    .first()
    .waitFor();
  const session = await codeOf(page);
  await press(page, "Leave");
  await press(page.locator("dialog"), "Leave");
  await see(page, "Throw a party");
  assert.equal(await page.locator(".return:visible").count(), 0);
  await assert.rejects(snapshotOf(site.server, session));
});

test("the TV waits, follows a public game, and moves on when it ends", async () => {
  const server = await startServer();
  site.defer(server.stop);
  const page = await site.visit("#/tv", { via: server });
  await see(page, "Nobody is playing yet");
  const play = async (name) => {
    const client = await site.client({ name }, server);
    await client.ask({ type: "create", game: "2048" });
    await client.ask({ type: "start" }, "status");
    return client;
  };
  const first = await play("First");
  await see(page, "First");
  await play("Second");
  first.send({ type: "end" });
  await see(page, "Second");
});

test("names stay text, stay in their row, and twins can be told apart", async () => {
  const host = await site.host({ game: "2048", mode: "race" }, PHONE);
  const names = ["<img src=x onerror=a()>", "W".repeat(24), "مرحبا 123", "Twin", "Twin"];
  for (const name of names) await (await site.client({ name })).ask({ type: "join", session: host.session });
  await becomes(async () => (await host.locator(".people bdi").allTextContents()).slice(1), names);
  assert.equal(await host.locator(".sheet img").count(), 0);
  assert.equal(new Set(await host.locator(".people .name", { hasText: "Twin" }).allTextContents()).size, 2);
  assert.ok(await host.locator(".sheet").evaluate((sheet) => sheet.scrollWidth <= sheet.clientWidth));
});

test("in a round, players with one score are placed as the server places them", async () => {
  const board = [
    [8, 8, 0],
    [0, 0, 0],
    [0, 0, 0],
  ];
  const early = await site.client({ name: "Early" });
  const late = await site.client({ name: "Late" });
  const { session } = await late.ask({ type: "create", game: "2048", mode: "race", options: { board } });
  await early.ask({ type: "join", session });
  const page = await site.visit(`#/watch/${session}`);
  late.send({ type: "start" });
  await inStatus(page, "running");
  await early.ask({ type: "move", dir: "left" }, "diff");
  const texts = (selector) => page.locator(`.standings ${selector}`).allTextContents();
  await becomes(() => texts("li > b"), ["16", "0"]);
  // The race gives a tie to whoever took fewer moves.
  for (const dir of ["down", "left"]) late.send({ type: "move", dir });
  await becomes(() => texts("li > b"), ["16", "16"]);
  assert.deepEqual(await texts("bdi"), ["Early", "Late"]);
  assert.deepEqual(await texts(".place"), ["1", "2"]);
});
