// Plays both games once in Firefox, which Playwright cannot drive. Run with `npm run test:firefox`.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { onPath, spyOnHeads } from "./support/browser.js";
import { snapshotOf } from "./support/client.js";
import { startServer } from "./support/server.js";
import { eventually } from "./support/wait.js";

/** Everything but loopback goes to a closed port, so Firefox's own services reach nothing. */
const OFFLINE = {
  "network.proxy.type": 1,
  "network.proxy.socks": "127.0.0.1",
  "network.proxy.socks_port": 9,
  "network.proxy.socks5_remote_dns": true,
  "network.proxy.failover_direct": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disablePrefetch": true,
  "network.trr.mode": 5,
};

test("both games play in Firefox", async (t) => {
  const server = await startServer();
  t.after(server.stop);
  const executablePath = onPath("firefox-esr", "firefox");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox: OFFLINE });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  await page.evaluateOnNewDocument(spyOnHeads);
  const open = async (game, board) => {
    await page.goto(`http://127.0.0.1:${server.port}/#/play/${game}/classic`);
    await page.waitForSelector(board);
    return page.evaluate(() => location.hash.split("/").at(-1));
  };

  const session = await open("2048", ".tile");
  for (let move = 0; move < 24; move++) await page.keyboard.press(["ArrowLeft", "s", "ArrowRight"][move % 3]);
  await eventually(async () => {
    const [{ cells, score }] = (await snapshotOf(server, session)).state.boards;
    const drawn = await page.$$eval(".tile", (tiles) => tiles.map((tile) => tile.textContent).sort());
    assert.ok(score > 0);
    assert.deepEqual(drawn, cells.flat().filter(Boolean).map(String).sort());
  });

  await open("snake", "canvas");
  await page.keyboard.press("ArrowDown");
  await page.waitForFunction(() => window.heads[0]?.y > 2 && window.heads[0].facing === "down");
  await page.keyboard.press("ArrowLeft");
  await page.waitForSelector(".finish");
  assert.deepEqual(faults, []);
});
