// The daily challenge as a player meets it, on one day and on the next.

import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { AxeBuilder } from "@axe-core/playwright";
import { codeOf, inStatus, ofType, PHONE, press, see } from "./support/browser.js";
import { postScore } from "./support/client.js";
import { startServer } from "./support/server.js";
import { suite } from "./support/suite.js";
import { until } from "./support/wait.js";

const site = suite();

async function assertAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id} at ${nodes.map(({ target }) => target)}`),
    [],
  );
}

const follow = (page, name) => page.getByRole("link", { name }).first().click();

test("a challenge is begun, left, continued and ranked, and on the next day its replays open", async () => {
  const folder = await mkdtemp(join(tmpdir(), "gridcade-"));
  site.defer(() => rm(folder, { recursive: true }));
  // It is about noon in this zone, and a day later in the one 24 hours east of it.
  const hoursWest = (new Date().getUTCHours() + 12) % 24;
  const serve = (west, port) =>
    startServer({ store: join(folder, "store.db"), port, flags: ["--no-limits"], env: { TZ: `ZONE${west}` } });
  let server = await serve(hoursWest);
  site.defer(() => server.stop());
  const winner = await postScore(server, { name: "Grace" }, 80, "daily");
  const as = await site.client({ name: "Ada" }, server);
  const page = await site.visit("", { ...PHONE, reducedMotion: "reduce", via: server, as });
  const [{ about }] = (await server.get("daily")).challenges;
  const challenge = page.locator("#daily-2048");

  await see(page, about);
  for (const game of ["2048", "snake"]) {
    const { y, height } = await page.locator(`#daily-${game}`).boundingBox();
    assert.ok(y + height <= PHONE.viewport.height, `${game} is on the first screen`);
  }
  await challenge.click();
  await inStatus(page, "waiting");
  await see(page, about);
  assert.equal(await page.getByRole("button", { name: /Options|Invite/ }).count(), 0);
  const code = await codeOf(page);
  let moves = 0;
  await until(async () => {
    await page.keyboard.press(["ArrowLeft", "ArrowDown", "ArrowRight", "ArrowUp"][moves++ % 4]);
    return ofType(page.received, "diff").some(({ score }) => score > 0);
  });

  await follow(page, /Home/);
  await see(challenge, "Continue");
  assert.equal(await page.locator(".unfinished li").count(), 0, "it is offered only once");
  await challenge.click();
  assert.equal(await codeOf(page), code);
  await press(page, "Restart");
  await see(page, "End your ranked game of today");
  await press(page, "Cancel");

  // Ended from elsewhere, to spare the test the three minutes.
  await as.ask({ type: "join", session: code });
  await as.ask({ type: "end" }, "over");
  await press(page, "Play here instead");
  await Promise.all([see(page, "Rank 2 of 2"), see(page, "Ahead of 0%"), see(page, "1-day streak · Next in")]);
  await assertAccessible(page);
  await follow(page, "Replay");
  await see(page, "8×");

  await follow(page, /Home/);
  await Promise.all([see(challenge, "Rank 2 of 2"), see(challenge, /Next in 1[12] h/)]);
  await assertAccessible(page);
  await challenge.click();
  await see(page, "The replays open when the day ends.");
  assert.equal(await page.locator("td.action a").count(), 1, "only their own replay is offered");
  await assertAccessible(page);
  await follow(page, /^Play$/);
  await see(page, "Practice");
  await follow(page, /Home/);

  await server.stop();
  server = await serve(hoursWest - 24, server.port);
  const tomorrow = await site.visit("", { via: server, as });
  await Promise.all([see(tomorrow, "Watch yesterday's winner"), see(tomorrow, "1-day streak")]);
  await see(tomorrow.locator("#daily-2048"), "Play today's");
  await follow(tomorrow, "Ada");
  await see(tomorrow, "1 day played");
  await see(tomorrow, "Yesterday's winner: 2048");
  await assertAccessible(tomorrow);
  await follow(tomorrow, "Yesterday's winner: 2048");
  await see(tomorrow, "Grace");
  assert.ok(tomorrow.url().includes(winner.replay));

  // A date that has not come gives way to today.
  await tomorrow.goto(new URL("#/scores?game=2048&mode=daily&date=2999-01-01", tomorrow.url()).href);
  await see(tomorrow, "No scores here yet");
  await press(tomorrow, "Previous day");
  await see(tomorrow, "Grace");
  await follow(tomorrow, "Practise");
  await Promise.all([see(tomorrow, "Practice"), see(tomorrow, about)]);
});
