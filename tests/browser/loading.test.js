// What the page needs of a browser: loading its files, recent features, and a wake lock.

import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import { test } from "node:test";
import { parse, tokenizer } from "acorn";
import { inStatus, see } from "./support/browser.js";
import { underPrefix } from "./support/proxy.js";
import { ENDLESS, suite } from "./support/suite.js";
import { becomes } from "./support/wait.js";

const site = suite();
const ASSETS = new URL("../../static/assets/", import.meta.url);
const scripts = async () => (await readdir(ASSETS, { recursive: true })).filter((file) => file.endsWith(".js"));

test("boot.js is ES5, which any browser can parse", async () => {
  const source = await readFile(new URL("boot.js", ASSETS), "utf8");
  assert.doesNotThrow(() => parse(source, { ecmaVersion: 5 }));
});

test("each script is served without its comments, and with the same code on the same lines", async () => {
  const { build } = await site.client();
  const tokens = (code) =>
    [...tokenizer(code, { ecmaVersion: "latest", locations: true })].map(
      (token) => `${token.loc.start.line}: ${code.slice(token.start, token.end)}`,
    );
  for (const file of await scripts()) {
    const source = await readFile(new URL(file, ASSETS), "utf8");
    const served = await (await fetch(`http://127.0.0.1:${site.server.port}/assets/${build}/${file}`)).text();
    assert.deepEqual(tokens(served), tokens(source), file);
    assert.doesNotMatch(served, /^\s*\/[/*]/m, file);
  }
});

test("every dynamic import goes through loaded(), which waits for its styles and reports a failure", async () => {
  const bare = [];
  for (const file of await scripts()) {
    const source = await readFile(new URL(file, ASSETS), "utf8");
    const code = source.replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, "");
    if (/(?<!loaded\(\s*)\bimport\(/.test(code)) bare.push(file);
  }
  assert.deepEqual(bare, []);
});

for (const [locale, sentence] of [
  ["en-US", "This browser is too old"],
  ["zh-CN", "浏览器版本过旧"],
]) {
  test(`a browser without container queries is told that it is too old, in ${locale}`, async () => {
    const init = () => {
      CSS.supports = (feature) => !feature.includes("cq");
    };
    await see(await site.visit("#/play/2048/classic", { locale, init }), sentence);
  });
}

test("when no script loads at all, the page still says what to do", async () => {
  const via = await underPrefix(site.server, "/");
  site.defer(via.stop);
  via.refuse = (path) => path.endsWith(".js");
  const page = await site.visit("", { via });
  await page.evaluate(() => document.querySelector("#stalled").getAnimations()[0].finish());
  await see(page, "reload this page");
});

/** Runs in the page: a wake lock that, like a real one, is lost when the tab is hidden. */
function fakeWakeLock() {
  const locks = [];
  window.locksHeld = () => locks.filter((lock) => !lock.released).length;
  navigator.wakeLock = {
    async request() {
      if (window.refusing) throw new DOMException("no", "NotAllowedError");
      const lock = { released: false, release: async () => Object.assign(lock, { released: true }) };
      locks.push(lock);
      return lock;
    },
  };
  window.setHidden = (hidden) => {
    if (hidden) for (const lock of locks) lock.release();
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  };
}

const locksBecome = (page, count) => becomes(() => page.evaluate(() => window.locksHeld()), count);

test("the screen stays on during a round, and not before, in a pause or after leaving", async () => {
  const page = await site.host({ game: "snake", mode: "classic", options: ENDLESS }, { init: fakeWakeLock });
  await inStatus(page, "waiting");
  await locksBecome(page, 0);
  await page.keyboard.press("ArrowDown");
  await locksBecome(page, 1);
  await page.keyboard.press("p");
  await locksBecome(page, 0);
  await page.keyboard.press("p");
  await locksBecome(page, 1);
  await page.getByRole("link", { name: "gridcade: Home" }).click();
  await locksBecome(page, 0);
});

test("the projector takes its wake lock again when the tab returns, or at a tap if it was refused", async () => {
  const page = await site.visit("#/tv", { init: fakeWakeLock });
  await locksBecome(page, 1);
  await page.evaluate(() => window.setHidden(true));
  await locksBecome(page, 0);
  await page.evaluate(() => window.setHidden(false));
  await locksBecome(page, 1);

  await page.evaluate(() => {
    window.refusing = true;
    window.setHidden(true);
    window.setHidden(false);
    window.refusing = false;
  });
  await locksBecome(page, 0);
  await page.mouse.click(5, 5);
  await locksBecome(page, 1);
});
