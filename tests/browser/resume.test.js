// No game is lost: reloads, restarts, dropped networks, second tabs and upgrades.

import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { codeOf, exposeSocket, inStatus, ofType, press, see, tilesOf } from "./support/browser.js";
import { snapshotOf } from "./support/client.js";
import { underPrefix } from "./support/proxy.js";
import { startServer } from "./support/server.js";
import { ENDLESS, suite } from "./support/suite.js";
import { becomes, until } from "./support/wait.js";

const site = suite();
const statuses = (page) => page.received.flatMap(({ status }) => status ?? []);

/** Makes a few moves, and returns the board once the page shows what the server has. */
async function playOn(page, server = site.server) {
  const answered = () => page.received.filter(({ type }) => type === "diff" || type === "blocked").length;
  const session = await codeOf(page);
  await page.locator('.stage[data-health="good"], .stage[data-health="poor"]').waitFor();
  const before = answered();
  for (const key of ["ArrowLeft", "ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
  await becomes(answered, before + 3);
  const { cells } = (await snapshotOf(server, session)).state.boards[0];
  await becomes(() => tilesOf(page), cells);
  return cells;
}

async function runningSnake(device) {
  const page = await site.host({ game: "snake", options: ENDLESS }, device);
  await page.keyboard.press("ArrowDown");
  await until(() => ofType(page.received, "diff").length);
  return page;
}

/** A round's next panels are fetched as it begins. If the server stops meanwhile, the page asks for a retry. */
const hasFetchedAhead = (page) =>
  page.evaluate(async () => {
    const loader = performance.getEntriesByType("resource").find(({ name }) => name.endsWith("/lib/load.js")).name;
    const { loaded } = await import(loader);
    for (const panel of ["countdown", "finish"]) await loaded(import(new URL(`../session/${panel}.js`, loader)));
  });

const countsDownAndRuns = (page) => becomes(() => statuses(page).slice(-2), ["countdown", "running"]);

test("a reload in mid-game returns to the same board with no click", async () => {
  const page = await site.visit("#/play/2048/classic");
  const cells = await playOn(page);
  await page.reload();
  await becomes(() => tilesOf(page), cells);
  await playOn(page);
});

test("a link is followed even if the session is redrawn before the browser announces it", async () => {
  const page = await site.visit("#/play/2048/classic");
  await inStatus(page, "waiting");
  await page.evaluate(() => {
    location.hash = "#/scores";
    dispatchEvent(new Event("language"));
  });
  await page.getByRole("heading", { name: "Scores", exact: true }).waitFor();
});

test("a reloaded Snake comes back with a countdown", async () => {
  const page = await runningSnake();
  await page.reload();
  await countsDownAndRuns(page);
});

test("open pages carry on by themselves when the server restarts", async () => {
  const folder = await mkdtemp(join(tmpdir(), "gridcade-"));
  site.defer(() => rm(folder, { recursive: true }));
  const store = join(folder, "store.db");
  let server = await startServer({ store });
  site.defer(() => server.stop());
  const tiles = await site.visit("#/play/2048/classic", { via: server });
  const cells = await playOn(tiles, server);
  const snake = await runningSnake({ server });
  await Promise.all([tiles, snake].map(hasFetchedAhead));
  await server.stop();
  await see(tiles, "Reconnecting…");
  server = await startServer({ store, port: server.port });
  await becomes(() => ofType(tiles.received, "snapshot").length, 2);
  assert.deepEqual(ofType(tiles.received, "snapshot")[1].state.boards[0].cells, cells);
  await playOn(tiles, server);
  await countsDownAndRuns(snake);
});

test("a network that goes silent pauses a solo Snake, and the page finds its way back", async () => {
  const via = await site.network();
  const page = await runningSnake({ via });
  await until(() => ofType(page.sent, "ping").some((ping) => ping.pause_after_ms));
  via.frozen = true;
  await becomes(async () => (await snapshotOf(site.server, page.session)).status, "paused");
  await see(page, "Reconnecting…");
  via.frozen = false;
  await countsDownAndRuns(page);
});

test("a gap in the messages is mended with a snapshot", async () => {
  const page = await site.host({ game: "2048" }, { init: exposeSocket });
  await playOn(page);
  await page.evaluate(() => {
    const { onmessage } = window.socket;
    window.socket.onmessage = ({ data }) => {
      if (JSON.parse(data).type === "diff") window.socket.onmessage = onmessage;
      else onmessage({ data });
    };
  });
  await playOn(page);
  // The page draws its own moves at once, so the board can be right before the gap is mended.
  await becomes(() => ofType(page.received, "snapshot").length, 2);
  assert.equal(ofType(page.sent, "sync").length, 1);
});

test("of two tabs the newer plays, the older says so, and they do not fight", async () => {
  const older = await site.visit("#/play/2048/classic");
  const cells = await playOn(older);
  const newer = await site.tab(older.context(), older.url());
  await see(older, "Playing in another tab");
  await becomes(() => tilesOf(newer), cells);
  await playOn(newer);
  assert.equal(ofType(older.sent, "hello").length, 1);
  await press(older, "Play here instead");
  await see(newer, "Playing in another tab");
  await playOn(older);
});

test("an unfinished round is offered on the home page", async () => {
  const page = await site.visit("#/play/2048/classic");
  const cells = await playOn(page);
  await page.getByRole("link", { name: "gridcade: Home" }).click();
  await page.getByRole("link", { name: /^Continue 2048/ }).click();
  await becomes(() => tilesOf(page), cells);
});

test("a solo round that the server has forgotten is replaced by a new one", async () => {
  let server = await startServer();
  site.defer(() => server.stop());
  const page = await site.visit("#/play/2048/original", { via: server });
  const forgotten = await codeOf(page);
  await server.stop();
  server = await startServer({ port: server.port });
  await until(async () => (await codeOf(page)) !== forgotten);
  await see(page, "2048 · Original");
});

test("a token that the server refuses is dropped", async () => {
  const page = await site.visit("#/play/2048/classic", {
    as: { token: "nonsense", player: { id: "0", name: "Nobody" } },
  });
  await inStatus(page, "waiting");
  await playOn(page);
});

test("the page works under a path prefix, and after an upgrade reloads once into the same seat", async () => {
  const via = await underPrefix(site.server, "/games/");
  site.defer(via.stop);
  const page = await site.visit("#/play/2048/classic", { via, prefix: "/games/" });
  const cells = await playOn(page);
  await press(page, "Invite");
  await page.locator(".qr svg").waitFor();
  await see(page, `lan.test:${via.port}/games`);
  await page.keyboard.press("Escape");

  // From here the server seems to have another build, however often the page reloads.
  const { build } = page.received[0];
  await page.addInitScript((old) => {
    const { parse } = JSON;
    JSON.parse = (text) => parse(text.replace(old, "newer"));
  }, build);
  let loads = 0;
  page.on("load", () => loads++);
  await page.reload({ waitUntil: "commit" });
  await becomes(() => loads, 2);
  await becomes(() => tilesOf(page), cells);
  await playOn(page);
  assert.equal(loads, 2);
});

test("a script that is gone makes the page reload into the same seat", async () => {
  const page = await site.visit("#/play/2048/classic");
  const cells = await playOn(page);
  await page.route("**/dialogs.js", (route) => route.fulfill({ status: 404 }));
  await Promise.all([page.waitForEvent("load"), press(page, "Options")]);
  await becomes(() => tilesOf(page), cells);
  // The failed import is the one fault that this test causes.
  page.faults = page.faults.filter((fault) => !fault.includes("dialogs.js"));
});

test("a socket that cannot be opened is explained, and the game appears once it can", async () => {
  const init = () => {
    window.barred = true;
    window.WebSocket = class extends WebSocket {
      constructor(url) {
        super(window.barred ? `${url}-barred` : url);
      }
    };
  };
  const page = await site.visit("#/play/2048/classic", { init });
  await see(page, "The server cannot be reached");
  await page.evaluate("barred = false");
  await playOn(page);
});
