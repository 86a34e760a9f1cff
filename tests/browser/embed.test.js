// The page in a 400×520 frame of another site, made with the HTML in docs/sharing.md.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { AxeBuilder } from "@axe-core/playwright";
import { address, inStatus, press, see } from "./support/browser.js";
import { postScore, snapshotOf } from "./support/client.js";
import { ENGINES } from "./support/engines.js";
import { underPrefix } from "./support/proxy.js";
import { suite } from "./support/suite.js";
import { becomes, until } from "./support/wait.js";

const site = suite();
const DOC = readFileSync(new URL("../../docs/sharing.md", import.meta.url), "utf8");
const [PLAIN, LENDING] = Array.from(DOC.matchAll(/```html\n(.*?)```/gs), ([, html]) => html);
const DOCUMENTED_LINK = "https://example.org/games/?embed#/play/2048/classic";

/** Another site, which serves this one page. */
async function otherSite(html) {
  const page = `<!doctype html><html lang="en"><title>A blog</title><body style="margin: 0">${html}`;
  const server = createServer((_, answer) => answer.setHeader("content-type", "text/html").end(page));
  await once(server.listen(0, "127.0.0.1"), "listening");
  site.defer(() => server.close().closeAllConnections());
  return server.address();
}

/** Runs in the frame: what a browser does when it denies storage. */
function denyStorage() {
  const get = () => {
    throw new DOMException("Access is denied for this document", "SecurityError");
  };
  if (window === top) return;
  for (const name of ["localStorage", "sessionStorage"]) Object.defineProperty(window, name, { get });
}

/** Runs in the frame, which not every driver can reach into: tells the site around it what it shows. */
function reportToParent() {
  const load = Math.random();
  const faults = [];
  addEventListener("error", ({ message }) => faults.push(message));
  addEventListener("unhandledrejection", ({ reason }) => faults.push(String(reason)));
  addEventListener("message", () => location.reload());
  setInterval(() => {
    const boxes = [...document.querySelectorAll(".pad button")].map((key) => key.getBoundingClientRect());
    const keys = boxes.map(({ x, y }) => ({ x: Math.round(x) + 20, y: Math.round(y) + 20 }));
    parent.postMessage({ load, faults, keys, session: location.hash.split("/")[2] }, "*");
  }, 50);
}

/**
 * Plays in the frame, and goes on with the same round after each of `reloads`.
 * @param reloads each is "frame" or "site"
 */
async function playThrough(engine, { siteHost, frameHost, html, storage, reloads }) {
  const proxy = await underPrefix(site.server, "/games/");
  site.defer(proxy.stop);
  const spies = [reportToParent, ...(storage ? [] : [denyStorage])].map((spy) => `(${spy})();`).join("");
  proxy.rewrite = (path, text) => (path.endsWith("/boot.js") ? spies + text : text);
  const listener = "<script>onmessage = ({ data }) => { window.report = data; };</script>";
  const { port } = await otherSite(listener + html.replace("https://example.org", `http://${frameHost}:${proxy.port}`));
  const page = await engine.newPage({ width: 500, height: 600 });
  await page.goto(`http://${siteHost}:${port}/`);

  let last = {};
  for (const reload of [undefined, ...reloads]) {
    if (reload === "frame") await page.evaluate(() => frames[0].postMessage("reload", "*"));
    if (reload === "site") await page.reload();
    const report = await until(async () => {
      const report = await page.evaluate(() => window.report ?? null);
      return report?.keys.length > 0 && report.load !== last.load && report;
    });
    assert.deepEqual(report.faults, []);
    assert.equal(report.session, last.session ?? report.session, `after the ${reload} reloaded`);
    last = report;

    const board = async () => JSON.stringify((await snapshotOf(site.server, report.session)).state);
    const before = await board();
    await until(async () => {
      for (const key of await page.evaluate(() => window.report.keys)) await page.clickAt(key);
      return (await board()) !== before;
    });
  }
  await page.close();
}

const BOTH = ["frame", "site"];
const CASES = {
  Chromium: [
    // A partitioned cookie, which Chromium allows for a loopback address as it does on HTTPS.
    { siteHost: "lan.test", frameHost: "127.0.0.1", html: PLAIN, reloads: BOTH },
    { siteHost: "127.0.0.1", frameHost: "lan.test", html: PLAIN, reloads: ["frame"] },
    { siteHost: "127.0.0.1", frameHost: "lan.test", html: LENDING, reloads: ["site"] },
  ],
  WebKit: [
    { siteHost: "localhost", frameHost: "127.0.0.1", html: PLAIN, reloads: ["site"], storage: true },
    { siteHost: "localhost", frameHost: "127.0.0.1", html: PLAIN, reloads: ["frame"] },
    { siteHost: "localhost", frameHost: "127.0.0.1", html: LENDING, reloads: ["site"] },
  ],
};

for (const [name, cases] of Object.entries(CASES)) {
  test(`${name}: an embedded game goes on after a reload, even with storage denied`, async () => {
    const engine = await ENGINES[name]();
    site.defer(engine.close);
    for (const embedding of cases) await playThrough(engine, embedding);
  });
}

/** Opens another site that has a frame for each link, after a box that has the focus. */
async function framesOf(links, settings) {
  const frames = links.map((link) => PLAIN.replace(DOCUMENTED_LINK, address(site.server, link)));
  const page = await site.visit("healthz", { reducedMotion: "reduce", ...settings });
  const { port } = await otherSite(`<input aria-label="Comment" autofocus><br>${frames.join("")}`);
  await page.goto(`http://127.0.0.1:${port}/`);
  return [page, ...links.map((_, index) => page.locator("iframe").nth(index).contentFrame())];
}

test("a game, a replay, a leaderboard and the TV fit a frame, with no top bar and no storage", async () => {
  const ada = await postScore(site.server, { name: "Ada" });
  const links = ["#/play/snake/classic", `#/replay/${ada.replay}`, "#/scores", "#/tv"].map((hash) => `?embed${hash}`);
  links.push("?embed&lang=zh#/scores");
  const [page, game, replay, scores, tv, chinese] = await framesOf(links, { init: denyStorage });
  await inStatus(game, "waiting");
  await replay.getByRole("slider").waitFor();
  await see(scores, "Ada");
  await tv.locator("h1").first().waitFor();
  await see(chinese, "排行榜");
  for (const frame of [game, replay, scores, tv]) {
    assert.equal(await frame.locator(".bar > *").count(), 0);
    assert.equal(await frame.locator("html").evaluate((el) => el.scrollWidth), 400);
  }
  assert.equal(await page.evaluate(() => document.activeElement.tagName), "INPUT");
  await game.locator(".view").click();
  await page.keyboard.press("ArrowDown");
  await until(() => page.sent.some(({ type }) => type === "move"));

  await scores
    .getByRole("link", { name: /^Replay of/ })
    .first()
    .click();
  await scores.getByRole("slider").waitFor();
  await press(scores, "Back");
  await scores.getByRole("heading", { name: "Scores", exact: true }).waitFor();
  await becomes(() => scores.locator(".bar > *").count(), 0);

  const opening = page.context().waitForEvent("page");
  await scores.getByRole("link", { name: "Ada" }).click();
  const tab = await opening;
  await see(tab, "Recent games");
  assert.equal(tab.url(), address(site.server, `#/player/${ada.player.id}`));

  await tab.goto(address(site.server, "?embed#/scores"));
  await tab
    .getByRole("link", { name: /^Replay of/ })
    .first()
    .click();
  await tab.getByRole("slider").waitFor();
  const { violations } = await new AxeBuilder({ page: tab }).setLegacyMode().analyze();
  assert.deepEqual(violations, []);
});

test("an embedded daily challenge is today's, even if another day's is unfinished", async () => {
  const page = await site.visit("#/play/2048/daily?date=2026-01-01");
  await inStatus(page, "waiting");
  await page.keyboard.press("ArrowLeft");
  await inStatus(page, "running");
  await page.goto(address(site.server, "?embed#/play/2048/daily"));
  const { today } = await site.server.get("daily");
  await page.locator(".chips", { hasText: today }).waitFor({ state: "attached" });
});

test("no page that can erase a player, copy their secret or act as the operator opens in a frame", async () => {
  const ada = await postScore(site.server, { name: "Ada" });
  const links = ["#/admin", "?embed#/Player", "#privacy", "#/identity/new", `#/identity/${ada.token}`, "#/scores"];
  const [, ...frames] = await framesOf(links);
  const scores = frames.pop();
  await scores.getByRole("heading", { name: "Scores", exact: true }).waitFor();
  // The site around a frame can change its # at any time.
  await scores.locator("html").evaluate(() => location.assign("#/player"));
  for (const frame of [...frames, scores]) {
    await see(frame, "does not open inside another site");
    assert.equal(await frame.locator("main :is(input, button)").count(), 0);
  }
});
