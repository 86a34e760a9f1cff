// A series from the lobby: a tournament of bots with its projector, and a best of three among people.

import assert from "node:assert/strict";
import { test } from "node:test";
import { AxeBuilder } from "@axe-core/playwright";
import { inStatus, ofType, PHONE, press, see } from "./support/browser.js";
import { snapshotOf } from "./support/client.js";
import { suite } from "./support/suite.js";
import { becomes, until } from "./support/wait.js";

const site = suite();
const STILL = { reducedMotion: "reduce" };

async function assertAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id} at ${nodes[0].target}`),
    [],
  );
}

test("a teacher runs a tournament from the lobby, and the projector shows ratings beside replays", async () => {
  // These bots never answer, so they go straight into the wall, and the opponent outlives them.
  const options = { width: 9, height: 9, seconds: 2, move_ms: 20 };
  const host = await site.host({ game: "snake", mode: "battle", options }, STILL);
  const { session } = host;
  for (const name of ["Alpha", "Beta", "Gamma"]) {
    await (await site.client({ name, bot: true })).ask({ type: "join", session });
  }
  await press(host, /strong/i);
  const projector = await site.visit(`#/tv/${session}`, { ...STILL, colorScheme: "dark" });
  await see(host, "You give up your seat for that.");
  const hasTournamentScreen = () => performance.getEntries().some(({ name }) => name.endsWith("/tournament.js"));
  for (const page of [host, projector]) await page.waitForFunction(hasTournamentScreen);
  await host.getByLabel("Rounds").fill("20000");
  await press(host, "Play a series");
  await see(host, /from 1 to 10,000/);
  await assertAccessible(host);
  await host.getByLabel("Rounds").fill(" １0,000 ");
  await host.getByRole("button", { name: "Play a series" }).dblclick();

  await see(projector, /^Round \d+ of 10,000$/);
  await see(projector, /is clearly ahead/);
  await projector.locator(".reel canvas").waitFor();
  assert.equal(ofType(host.sent, "series").length, 1);
  await see(host, /is clearly ahead/);
  await press(host.locator(".tournament"), "Pause");
  await see(projector, "The series is paused");
  const { party, players } = await snapshotOf(site.server, session);
  assert.equal(players.length, 4, "the host has stood aside");
  await see(projector, `Round ${party.series.played + 1} of 10,000`);
  const firstCells = () => projector.locator(".ratings tbody td:first-child").allTextContents();
  await until(async () => (await firstCells())[0] === "1");
  assert.match((await firstCells())[2], /^\d–\d$/, "equal bots share places");
  await assertAccessible(projector);
  await assertAccessible(host);

  await host.reload();
  await see(host, "The series is paused");
  await press(host, "Invite and people");
  await press(host, /Remove.*Gamma/);
  await press(host, "Remove");
  await becomes(() => projector.getByText("Gamma").count(), 0);
  await host.keyboard.press("Escape");
  await press(host, "Resume");
  await press(host, "End the series");
  await host.getByRole("dialog").getByRole("button", { name: "End the series" }).click();
  await see(projector, /^\d+ rounds played$/);

  await press(host, "Every round");
  const final = host.getByRole("link", { name: /in the projector view/ }).first();
  await final.waitFor();
  await assertAccessible(host);
  const shown = await site.visit(await final.getAttribute("href"));
  await shown.locator(".view canvas").waitFor();
  await host.keyboard.press("Escape");
  await press(host, "Back to the lobby");
  await see(projector, "Standings");
  await press(host, "Ratings");
  await host.getByRole("dialog").getByText("Alpha").waitFor();
});

test("people play a best of two, and are told who won it", async () => {
  const host = await site.host({ game: "2048", mode: "race" }, PHONE);
  const guest = await site.client({ name: "Guest" });
  await guest.ask({ type: "join", session: host.session });
  await host.getByLabel("Rounds").fill("2");
  await press(host, "Start");
  for (const round of [1, 2]) {
    await inStatus(host, "running");
    await see(host, `Round ${round}/2`);
    for (let move = 0; move < 20; move++) guest.send({ type: "move", dir: ["left", "down", "right"][move % 3] });
    await guest.ask({ type: "sync" });
    await press(host, "End round");
    await host.getByRole("dialog").getByRole("button", { name: "End round" }).click();
    if (round === 2) break;
    await press(host, "Pause");
    await see(host, "The series is paused");
    await press(host, "Resume");
  }
  await see(host, /Guest.* wins the series/);
  await press(host, "Play again");
  await inStatus(host, "countdown");
});
