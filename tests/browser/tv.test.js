// The TV left on by itself: from the boards to a game, to a larger one, and through an outage.

import { test } from "node:test";
import { see } from "./support/browser.js";
import { postScore } from "./support/client.js";
import { ENDLESS, suite } from "./support/suite.js";

const site = suite();

/** Runs in the page: makes its long waits a tenth as long. */
function hurry() {
  const wait = setTimeout;
  window.setTimeout = (work, ms) => wait(work, ms >= 6000 ? ms / 10 : ms);
}

test("the TV shows boards and replays while nobody plays, then the largest game, and says when the server is away", async () => {
  await postScore(site.server, { name: "Champion" });
  const idler = await site.client({ name: "Idler" });
  await idler.ask({ type: "create", game: "2048" });
  const via = await site.network();
  const page = await site.visit("#/tv", { via, init: hurry });
  await page.locator(".interval").getByText("Champion").first().waitFor();
  await see(page, "One of today's best");
  await page.locator(".outcome").getByText("Champion").waitFor();

  const soloist = await site.client({ name: "Soloist" });
  await soloist.ask({ type: "create", game: "snake", options: ENDLESS });
  soloist.send({ type: "start" });
  await see(page, "Soloist");

  const host = await site.client({ name: "Host" });
  const { session } = await host.ask({ type: "create", game: "snake", mode: "arena" });
  for (const name of ["Bo", "Cy"]) await (await site.client({ name })).ask({ type: "join", session });
  host.send({ type: "start" });
  await see(page, "Snake · Arena");

  via.frozen = true;
  await see(page, "The server cannot be reached");
  via.frozen = false;
  await see(page, "Snake · Arena");
});
