// A player reads what is stored, downloads it, and erases it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { PHONE, press, see } from "./support/browser.js";
import { postScore } from "./support/client.js";
import { startServer } from "./support/server.js";
import { suite } from "./support/suite.js";

const site = suite();

test("a player downloads their data and erases it, and their other device is told", async () => {
  const via = await startServer({ flags: ["--no-limits", "--contact", " office@example.org ", "--keep", "90"] });
  site.defer(via.stop);
  const as = await postScore(via, { name: "Wilhelmina" });
  const other = await site.visit("#/play/2048/classic", { via, as, locale: "zh-CN" });
  await other.locator(".stage").waitFor();

  const page = await site.visit("", { via, as, ...PHONE });
  await page.getByRole("link", { name: "What is stored" }).click();
  await see(page, "deleted after 90 days");
  const contact = page.getByRole("link", { name: "office@example.org" });
  assert.equal(await contact.getAttribute("href"), "mailto:office@example.org");

  await page.getByRole("link", { name: "Wilhelmina" }).click();
  await see(page, "Recent games");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download my data")]);
  const data = JSON.parse(await readFile(await download.path(), "utf8"));
  assert.equal(data.chosen_name, "Wilhelmina");
  assert.deepEqual(
    data.games.map((game) => game.replay),
    [as.replay],
  );

  await press(page, "Erase my data");
  await press(page, "Cancel");
  assert.equal((await via.get(`players/${as.player.id}`)).player.name, "Wilhelmina");
  await press(page, "Erase my data");
  await press(page, "Erase");
  await see(page, "Your data has been erased");
  assert.equal((await via.get(`players/${as.player.id}`)).code, "not_found");
  // The test's own seed is under the keys of version 0.1.0, and comes back with every load.
  const kept = await page.evaluate(() => Object.entries(localStorage).filter(([key]) => key.startsWith("gridcade/")));
  assert.ok(kept.length > 0 && !String(kept).includes("Wilhelmina"));
  assert.ok(!(await page.locator("body").textContent()).includes("Wilhelmina"));
  await see(other, "你的数据已抹除");
});
