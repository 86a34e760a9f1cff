// Crowds that steer by vote, and the line for a seat: a host, a projector and phones, beside voters with no screen.

import assert from "node:assert/strict";
import { test } from "node:test";
import { AxeBuilder } from "@axe-core/playwright";
import { codeOf, drag, inStatus, movesSent, ofType, PHONE, press, see } from "./support/browser.js";
import { suite } from "./support/suite.js";
import { becomes, until } from "./support/wait.js";

const site = suite();
const STILL = { reducedMotion: "reduce" };
const TYPED = "Typedname";

async function check(page, view) {
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ["violations"] })
    .analyze();
  const found = violations.map(({ id, nodes }) => `${id} at ${nodes.map(({ target }) => target).join(", ")}`);
  assert.deepEqual(found, [], view);
  assert.doesNotMatch(await page.locator("main").innerText(), new RegExp(TYPED), view);
}

async function joinBySocket(session, count) {
  const clients = [];
  for (let index = 0; index < count; index++) {
    const client = await site.client();
    const { team } = await client.ask({ type: "join", session });
    clients.push(Object.assign(client, { team }));
  }
  return clients;
}

/** Votes again after every beat, so that no step of a test has to fit within one. Returns a function that stops. */
function keepVoting(vote) {
  let voting = true;
  const done = (async () => {
    while (voting) {
      await vote();
      await new Promise((resolve) => setTimeout(resolve, 150));
    }
  })();
  const stop = () => {
    voting = false;
    return done;
  };
  site.defer(stop);
  return stop;
}

test("a crowd plays both games from its phones, and no screen shows a typed name", async () => {
  const host = await site.visit("", { as: await site.client({ name: `${TYPED} host` }), ...STILL });
  await host.getByRole("heading", { name: "Big crowds", exact: true }).waitFor();
  assert.equal(await host.locator('a[href^="#/play/"][href$="/crowd"]').count(), 0);
  await host.getByRole("link", { name: "2048 · Crowd" }).click();
  const session = await codeOf(host);
  await becomes(() => host.locator(".teams .name").allTextContents(), ["Red", "Blue"]);

  const red = await site.visit(`#/join/${session}`, { as: await site.client({ name: TYPED }), ...PHONE, ...STILL });
  await see(red, "You are in team Red");
  const voters = await joinBySocket(session, 8);
  const tv = await site.visit(`#/tv/${session}`, STILL);
  await becomes(() => tv.locator(".teams .heads").allTextContents(), ["5 people", "4 people"]);
  await host.getByText("Options").click();
  assert.equal(await host.locator('[name="tick_ms"], [name="lockstep"]').count(), 0);
  await host.getByLabel("Beat (ms)").fill("700");
  await check(host, "host-lobby");
  await check(red, "phone-lobby");
  await check(tv, "tv-lobby");
  await press(host, "Start");
  await inStatus(red, "running");

  const blue = await site.visit(`#/join/${session}`, { ...PHONE, locale: "zh-CN", colorScheme: "dark" });
  await see(blue, "你在蓝队");
  assert.equal(await blue.locator("dialog").count(), 0, "a latecomer is not asked for a name");
  const lift = await drag(blue, [
    { x: 250, y: 300 },
    { x: 150, y: 300 },
  ]);
  await lift();
  await becomes(() => movesSent(blue), ["left"]);

  // Red goes round and round, and Blue waits. With two tiles, some direction always does something.
  const turn = () => ["left", "down", "right", "up"][ofType(voters[0].log, "beat").length % 4];
  const stopTeam = keepVoting(() => {
    for (const voter of voters) if (voter.team === 0) voter.send({ type: "move", dir: turn() });
  });
  const stopAgreeing = keepVoting(() => red.locator(`.pad .${turn()}`).tap());
  await see(red, "Your vote: ");
  await red.locator('.pad [aria-pressed="true"]').waitFor();
  await see(red, "Your team agreed");
  await tv.locator(".tallies li:first-child .votes").getByText("5", { exact: true }).waitFor();
  await check(red, "phone-2048");
  await stopAgreeing();
  const stopDissenting = keepVoting(() => red.keyboard.press(turn() === "up" ? "ArrowDown" : "ArrowUp"));
  await see(red, "Your team chose");
  await stopDissenting();
  await check(tv, "tv-2048");
  // Colours are judged at rest.
  await blue.emulateMedia(STILL);
  await check(blue, "phone-zh");
  // Blue's one move scored 8 at most.
  await until(() => ofType(red.received, "diff").some(({ seat, score }) => seat === 0 && score > 8));
  await stopTeam();

  await press(host, "End round");
  await press(host.locator("dialog"), "End round");
  await see(red, "Your team won!");
  await see(tv, "Team Red wins");
  await becomes(() => tv.locator(".teams .wins").allTextContents(), ["1 win", "0 wins"]);
  await check(tv, "tv-results");
  await check(red, "phone-results");

  await red.getByRole("link", { name: "Replay" }).click();
  await red.locator(".board").first().waitFor();
  await check(red, "replay");
  await red.goBack();
  await see(red, "Your team won!");

  await press(host, /Change/);
  await host.getByLabel("Snake · Crowd").click();
  await see(tv, "Snake · Crowd");
  await host.getByLabel("I want to play").click();
  await press(host, /easy/i);
  await becomes(() => tv.locator(".teams li").count(), 4);
  await press(host, "Start");
  await inStatus(host, "running");
  await host.keyboard.press("ArrowUp");
  // Snake's own moves carry the tick for which they were predicted.
  await becomes(() => ofType(host.sent, "move"), [{ type: "move", dir: "up" }]);
  await see(tv, "Host");
  await host.locator(".vote-chart").first().waitFor();
  await check(host, "host-snake");
  await check(red, "phone-snake");
  await check(tv, "tv-snake");

  await host.goto(host.url().replace(/#.*/, "#/scores?game=snake&mode=crowd"));
  await see(host, "Arena");
  assert.equal(await host.locator('main [value="crowd"], main [href$="/crowd"]').count(), 0);
});

test("a view that knows nothing of crowds serves one, through a reload and a pause", async () => {
  const host = await site.client();
  const options = { teams: 4, beat_ms: 200 };
  const { session } = await host.ask({ type: "create", game: "2048", mode: "crowd", options });
  const view = `export function createView(el) {
    return {
      show() { el.textContent = "waiting"; },
      apply(diff) { el.textContent = "seat " + diff.seat + " moved"; },
      move() { throw new Error("a vote must not be predicted"); },
      scores: () => [],
    };
  }`;
  await joinBySocket(session, 3);
  const phone = await site.visit(`#/join/${session}`, PHONE);
  await see(phone, "You are in team Gold");
  await phone.route("**/games/2048.js", (route) => route.fulfill({ contentType: "text/javascript", body: view }));
  await phone.reload();
  host.send({ type: "start" });
  await inStatus(phone, "running");
  await see(phone, "Your team: Gold");
  // One of two opposite directions always moves a new board.
  await phone.keyboard.press("ArrowLeft");
  await until(() => ofType(phone.received, "beat").some(({ tallies }) => tallies[3].left === 1));
  await phone.keyboard.press("ArrowRight");
  await see(phone, "seat 3 moved");

  host.send({ type: "pause" });
  await inStatus(phone, "paused");
  await phone.locator(".pad .up").tap();
  assert.equal(await phone.locator('.pad [aria-pressed="true"]').count(), 0, "a paused round takes no vote");
});

test("someone with no seat is told their place, and is seated or dealt in with no tap", async () => {
  const host = await site.host({ game: "2048", mode: "race" }, STILL);
  const [seated] = await joinBySocket(host.session, 64);
  const phone = await site.visit(`#/join/${host.session}`, { ...PHONE, ...STILL });
  await see(phone, "You are number 2 in line");
  await see(host, "2 people have no seat");
  await check(phone, "line-lobby");
  await press(host, "Start");
  await inStatus(phone, "running");
  await phone.locator(".prompt").getByText("You are number 2 in line").waitFor();
  seated.send({ type: "leave" });
  await see(phone, "You are number 1 in line");
  await check(phone, "line-round");

  await press(host, "End round");
  await press(host.locator("dialog"), "End round");
  await press(host, /Change/);
  await phone.locator(".people .mine").waitFor();
  await phone.locator(".line-notice").getByText("1 person is in line").waitFor();
  await press(host, "Switch to Crowd");
  await see(phone, "You are in team");
});
