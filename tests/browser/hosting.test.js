// A party belongs to its host: looking elsewhere, second tabs, stand-ins, the door, removal and leaving.

import assert from "node:assert/strict";
import { test } from "node:test";
import { codeOf, inStatus, ofType, PHONE, press, see } from "./support/browser.js";
import { snapshotOf } from "./support/client.js";
import { LAST_MOVE, suite } from "./support/suite.js";
import { becomes, until } from "./support/wait.js";

const site = suite();
const RACE = { game: "2048", mode: "race" };

const follow = (page, name) => page.getByRole("link", { name }).first().click();
const partyOf = async (session) => (await snapshotOf(site.server, session)).party;
const idOf = (page) => ofType(page.received, "welcome")[0].player.id;
const namesIn = (page, selector) => page.locator(`${selector} bdi`).allTextContents();
const sockets = (page) => ofType(page.sent, "hello").length;
const hasRun = (client) => ofType(client.log, "status").some(({ status }) => status === "running");

async function confirm(page, opener, answer) {
  await press(page, opener);
  await press(page.locator("dialog").last(), answer);
}

async function joinAs(name, session) {
  const client = await site.client({ name });
  await client.ask({ type: "join", session });
  return client;
}

test("looking elsewhere keeps place and role, through a solo game, a reload and a closed tab", async () => {
  const host = await site.host(RACE);
  const { session } = host;
  const guest = await site.visit(`#/join/${session}`, PHONE);
  await see(host, "2 players");
  await host.getByLabel("I want to play").click();
  await host.getByLabel("Lock the door").click();
  await see(guest, "The door is locked");

  await follow(host, "Scores");
  await follow(guest, "Home");
  await guest.locator(".poster").first().click();
  await inStatus(guest, "waiting");
  for (const page of [host, guest]) await see(page, "Your place is kept");
  const { party, players } = await snapshotOf(site.server, session);
  assert.equal(party.host, idOf(host));
  assert.deepEqual(
    players.map(({ id, connected }) => ({ id, connected })),
    [{ id: idOf(guest), connected: true }],
  );
  await follow(host, "Back to the party");
  await see(host, "1 player");
  assert.equal(await host.getByLabel("I want to play").isChecked(), false);
  assert.equal(sockets(host), 1);

  await follow(guest, "Scores");
  await guest.reload();
  await see(guest, "Your place is kept");
  await press(host, "Start");
  await see(guest, /A round is (starting|under way)/);
  await follow(guest, "Back to the party");
  await guest.locator(".stage.seated.several").waitFor();

  const home = new URL("/", host.url()).href;
  await host.close();
  const reopened = await site.tab(host.context(), home);
  await follow(reopened, "Back to the party");
  await reopened.getByRole("button", { name: "End round" }).waitFor();
  await follow(guest, "Scores");
  await press(reopened, "Invite and people");
  await confirm(reopened, "Leave", "Close the party");
  await see(guest, "This game has closed");
  await see(reopened, "Throw a party");
  for (const page of [reopened, guest]) await page.locator(".return").waitFor({ state: "hidden" });
});

test("a second tab takes the seat only when asked, and the first lets go", async () => {
  const first = await site.host(RACE);
  const guest = await joinAs("Bo", first.session);
  await follow(first, "Scores");
  await see(first, "Your place is kept");
  const second = await site.tab(first.context(), first.url());
  await see(second, "Back to the party");
  assert.equal(sockets(second), 0);
  await follow(second, "Back to the party");
  await see(second, "2 players");
  await first.getByText("Your place is kept").waitFor({ state: "hidden" });
  await first.reload();
  await see(first, "Back to the party");
  assert.equal(sockets(first), 1);

  // The founder leaves from the first tab, and the party goes on.
  await confirm(first, "Leave", "Leave");
  await becomes(async () => (await partyOf(first.session)).host, guest.player.id);
  await first.locator(".return").waitFor({ state: "hidden" });
  assert.equal(sockets(second), 1);
});

test("a stand-in is told so, and is offered nothing that would take the party away", async () => {
  const founder = await site.client({ name: "Ada" });
  const { session } = await founder.ask({ type: "create", ...RACE, private: true });
  const standIn = await site.visit(`#/join/${session}`);
  await see(standIn, "2 players");
  await joinAs("Bo", session);
  founder.send({ type: "door", locked: true, hide_code: true });
  founder.send({ type: "start" });
  await until(() => hasRun(founder));
  await founder.ask({ type: "end" }, "over");
  await founder.ask({ type: "leave" }, "left");

  await see(standIn, "You are standing in");
  await press(standIn, "Podium");
  await see(standIn, "Keep playing");
  assert.equal(await standIn.getByRole("button", { name: "Start over" }).count(), 0);
  await press(standIn, "Keep playing");
  await see(standIn.locator(".departed"), "Ada");
  assert.deepEqual(await standIn.locator(".toggle:visible").allTextContents(), [
    "I want to play",
    "Generated names for everyone",
  ]);
  assert.equal(await standIn.getByRole("button", { name: /^Remove .*Ada/ }).count(), 0);
  assert.equal(await standIn.getByRole("button", { name: /^Remove .*Bo/ }).count(), 1);
  await press(standIn, "Leave");
  await see(standIn, "you cannot come back");
  assert.equal(await standIn.getByRole("button", { name: "Close the party" }).count(), 0);
  await press(standIn, "Cancel");
  await founder.ask({ type: "join", session });
  await see(standIn, "Waiting for the start");
});

test("removing a winner who has left, a guest or an opponent takes the name off every screen", async () => {
  const host = await site.host({ ...RACE, options: { board: LAST_MOVE } });
  const { session } = host;
  const projector = await site.visit(`#/tv/${session}`);
  const guest = await site.visit(`#/join/${session}`, PHONE);
  const rude = await joinAs("Rude", session);
  await see(host, "3 players");
  await press(host, "Start");
  await until(() => hasRun(rude));
  await rude.ask({ type: "move", dir: "left" }, "diff");
  await confirm(host, "End round", "End round");
  for (const page of [host, guest, projector]) await see(page, /Rude.* wins/);
  await rude.ask({ type: "leave" }, "left");

  await press(host, "Invite and people");
  await confirm(host, /^Remove .*Rude/, "Remove");
  for (const page of [host, guest, projector]) {
    await see(page, "2 joint winners");
    await becomes(() => page.getByText("Rude").count(), 0);
  }
  await assert.rejects(rude.ask({ type: "join", session }), /removed/);

  await host.keyboard.press("Escape");
  await press(host, "Change game");
  await press(host, "Add easy opponent");
  await see(projector, "3 players");
  await host
    .locator(".people li", { has: host.getByRole("img", { name: /opponent/ }) })
    .getByRole("button")
    .click();
  await see(projector, "2 players");
  await confirm(host, /^Remove /, "Remove");
  await see(guest, "The host removed you");
  for (const page of [host, projector]) await becomes(async () => (await namesIn(page, ".totals")).length, 1);
  await host.getByRole("link", { name: "Export CSV" }).waitFor();
  await press(host, "Podium");
  await projector.locator(".steps").waitFor();
});

test("switches show only the server's state, and every invite shows the lock and hides the code", async () => {
  const network = await site.network();
  const host = await site.host(RACE, { via: network });
  const { session } = host;
  const projector = await site.visit(`#/tv/${session}`);
  await see(projector, "Scan to play");
  const lock = host.getByLabel("Lock the door");
  const arena = host.getByRole("radio", { name: /Arena/ });
  await lock.waitFor();
  network.frozen = true;
  network.cut();
  await see(host, "Reconnecting");
  await lock.click();
  await arena.click();
  await see(host, "nothing has changed");
  assert.deepEqual([await lock.isChecked(), await arena.isChecked()], [false, false]);
  network.frozen = false;
  await host.locator('[data-health="reconnecting"]').waitFor({ state: "detached" });
  assert.equal((await partyOf(session)).locked, false);

  await lock.click();
  await see(projector, "The door is locked");
  await until(() => lock.isChecked());
  assert.equal(await projector.getByText("Scan to play").count(), 0);
  assert.equal(await projector.locator(".qr").isVisible(), false);
  const late = await site.visit(`#/join/${session}`);
  await see(late, "The door is locked");
  await follow(late, "Watch");
  await see(late, "1 player");

  await lock.click();
  await host.getByLabel("Hide the code").click();
  for (const page of [host, projector, late]) {
    await see(page, "The code is hidden");
    assert.doesNotMatch(await page.locator("body").innerText(), new RegExp(session));
    assert.equal(await page.locator(".qr:visible").count(), 0);
  }
});

test("what is typed counts at Start, a mistake stops it, and End stops the countdown", async () => {
  const host = await site.host({ game: "snake", mode: "arena" });
  const guest = await site.visit(`#/join/${host.session}`, PHONE);
  await see(guest, "Time 2:00");
  await guest.getByLabel("Your name").fill("Bo");
  const seconds = host.locator("input[name=seconds]");
  await host.getByLabel("Your name").fill("x".repeat(25));
  await press(host, "Start");
  await see(host, "A name needs");
  await host.getByLabel("Your name").fill("Ada");
  await host.locator("summary", { hasText: "Options" }).click();
  await seconds.fill("soon");
  await host.locator("summary", { hasText: "Options" }).click();
  await press(host, "Start");
  await see(host, "Enter a whole number");
  assert.equal(await host.getByText("A name needs").count(), 0);
  assert.deepEqual(ofType(host.sent, "start"), []);

  await seconds.fill("30");
  await press(host, "Start");
  // From inside the page, since a slow machine could take the whole countdown to find the button.
  await host.waitForFunction(() => {
    const end = document.querySelector('[data-panel="countdown"] [aria-label="End round"]');
    end?.click();
    return end;
  });
  await see(guest, "Time 0:30");
  await until(() => ofType(host.received, "status").at(-1)?.status === "waiting");
  await becomes(() => namesIn(host, ".people"), ["Ada", "Bo"]);
  assert.doesNotMatch(await guest.locator(".sheet").innerText(), /minutes|2:00/);
});

test("someone who looks away from a quick match sits out, and is seated again on coming back", async () => {
  const page = await site.visit("#/play/snake/battle");
  const session = await codeOf(page);
  const wish = async () => (await partyOf(session)).bench.find(({ id }) => id === idOf(page))?.play;
  await follow(page, "Scores");
  await becomes(wish, false);
  await follow(page, "Back to the match");
  await page.locator(".stage.seated").waitFor();
});

test("the podium has room for every joint winner and for a long name", async () => {
  const names = ["W".repeat(24), ...Array.from({ length: 13 }, (_, index) => `Pupil ${index}`)];
  const host = await site.client({ name: names[0] });
  const { session } = await host.ask({ type: "create", ...RACE });
  for (const name of names.slice(1)) await joinAs(name, session);
  host.send({ type: "start" });
  const pages = [await site.visit(`#/tv/${session}`), await site.visit(`#/watch/${session}`, PHONE)];
  await until(() => hasRun(host));
  await host.ask({ type: "end" }, "over");
  await see(pages[0], "14 joint winners");
  host.send({ type: "podium" });
  const isWhole = (name) => name.scrollWidth <= name.clientWidth && name.getBoundingClientRect().bottom < innerHeight;
  for (const page of pages) {
    await becomes(async () => (await namesIn(page, ".place-1")).sort(), names.toSorted());
    for (const name of await page.locator(".steps bdi").all()) assert.ok(await name.evaluate(isWhole));
  }
});
