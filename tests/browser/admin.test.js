// The operator's page, and the Report action that feeds it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { AxeBuilder } from "@axe-core/playwright";
import en from "../../static/assets/admin/lang/en.js";
import zh from "../../static/assets/admin/lang/zh.js";
import { address, PHONE, press, see } from "./support/browser.js";
import { postScore } from "./support/client.js";
import { startServer } from "./support/server.js";
import { suite } from "./support/suite.js";
import { until } from "./support/wait.js";

const TOKEN = "the operator's token 令牌";
const MARKUP = "<img src=x>";

const site = suite();

const tick = (page, name) => page.getByRole("checkbox", { name }).check();
const view = (page, name) => page.getByRole("radio", { name }).check();

async function assertAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id} at ${nodes[0].target}`),
    [],
  );
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
}

async function unlock(page, token) {
  await page.getByLabel("Admin token").fill(token);
  await press(page, "Open");
}

test("a week's care on a phone: a report, changes to many rows, undoing them, End and Erase", async () => {
  const server = await startServer({ flags: ["--no-limits", "--admin-token", TOKEN] });
  site.defer(server.stop);
  for (const name of [MARKUP, "Zoë Adler"]) await postScore(server, { name });
  const names = async () => (await server.get("scores")).boards[0].scores.map(({ player }) => player.name);
  const host = await site.client({ name: "Ms Okafor" }, server);
  const { session } = await host.ask({ type: "create", game: "2048", mode: "race", private: true });

  const page = await site.visit("#/scores", { via: server, ...PHONE, reducedMotion: "reduce" });
  const addresses = [];
  page.on("request", (request) => addresses.push(request.url()));
  await press(page, /Report.*img/);
  await press(page, en["report.name"]);
  await see(page, en["report.sent"]);

  await page.goto(address(server, "#/admin"));
  await unlock(page, "not the token");
  await see(page, en["token.wrong"]);
  await unlock(page, ` ${TOKEN} `);
  await see(page, "All is well");
  await view(page, /Reports/);
  await see(page, "Name reported ×1");
  await tick(page, MARKUP);
  await assertAccessible(page);
  await press(page, "Dismiss");
  await see(page, "Nothing here.");

  await view(page, "Scores");
  await tick(page, "Select all");
  await press(page, "Hide score");
  await see(page, "Hide score: 2 done.");
  assert.deepEqual(await names(), []);
  await press(page, "Undo");
  await see(page, "Show score: 2 done.");

  await page.getByRole("searchbox").fill("ZOE");
  await press(page, "Search");
  await page.getByText(MARKUP).waitFor({ state: "detached" });
  await page.getByRole("link", { name: /Replay/ }).click();
  await page.locator(".stage").waitFor();
  await page.goBack();
  await tick(page, "Zoë Adler");
  await press(page, "Reset name");
  await see(page, "Reset name: 1 done.");
  assert.ok(!(await names()).includes("Zoë Adler"));

  const kept = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, document.cookie]));
  assert.doesNotMatch(kept + addresses.join(), /operator/);
  await page.reload();
  await unlock(page, TOKEN);
  await view(page, "Undo");
  await tick(page, /Was.*Zoë Adler/);
  await press(page, "Restore name");
  await see(page, "Restore name: 1 done.");

  await view(page, "Live");
  await press(page, `End ${session}`);
  await press(page, "End");
  await until(() => host.log.find(({ type }) => type === "left"));

  await view(page, "Names");
  await tick(page, MARKUP);
  await press(page, "Bar");
  await see(page, "Bar: 1 done.");
  await tick(page, /img.*Barred/);
  await press(page, "Erase");
  await page.getByRole("dialog").getByRole("button", { name: "Erase" }).click();
  await see(page, "Erase: 1 done.");
  assert.deepEqual(await names(), ["Zoë Adler"]);
});

test("the operator's words have the same keys and blanks in both languages", () => {
  const blanks = (words) => Object.entries(words).map(([key, text]) => [key, new Set(text.match(/{\w+}/g))]);
  assert.deepEqual(blanks(zh), blanks(en));
});
