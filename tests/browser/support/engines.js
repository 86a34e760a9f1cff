// WebKit, Firefox and Chromium behind one small interface, and visitors who use nothing else.
//
// An engine has `newPage(viewport)` and `close()`. Its pages have `goto(url)`, `reload()`, `evaluate(work, argument)`,
// `clickAt({x, y})`, `press(key)`, `screenshot(path)` and `close()`.

import { setTimeout as sleep } from "node:timers/promises";
import puppeteer from "puppeteer-core";
import { CHROMIUM_FLAGS, chromiumPath, onPath, spyOnHeads } from "./browser.js";
import { underPrefix } from "./proxy.js";
import { until } from "./wait.js";
import { launchWebKit } from "./webkit.js";

const SLOW_FILE_MS = 150;

/** Everything but loopback goes to a closed port, so Firefox's own services reach nothing. */
const FIREFOX_OFFLINE = {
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

export const ENGINES = {
  WebKit: launchWebKit,
  Firefox: () =>
    launchWithPuppeteer({
      browser: "firefox",
      executablePath: onPath("firefox-esr", "firefox"),
      extraPrefsFirefox: { ...FIREFOX_OFFLINE, "intl.accept_languages": "en-US" },
    }),
  Chromium: () =>
    launchWithPuppeteer({
      executablePath: chromiumPath(),
      args: [...CHROMIUM_FLAGS, "--no-sandbox", "--accept-lang=en-US"],
    }),
};

async function launchWithPuppeteer(options) {
  const browser = await puppeteer.launch(options);
  async function newPage(viewport) {
    // A window and not a tab, since a tab behind another is hidden.
    const page = await browser.newPage({ type: "window" });
    await page.setViewport(viewport);
    return {
      goto: (url) => page.goto(url),
      reload: () => page.reload(),
      evaluate: (work, argument) => page.evaluate(work, argument),
      clickAt: ({ x, y }) => page.mouse.click(x, y),
      press: (key) => page.keyboard.press(key),
      screenshot: (path) => page.screenshot({ path }),
      close: () => page.close(),
    };
  }
  return { newPage, close: () => browser.close() };
}

/** Runs in the page: tells the proxy of every script error. */
function reportFaults() {
  const report = (fault) => navigator.sendBeacon(`fault?${encodeURIComponent(fault)}`);
  addEventListener("error", (event) => report(`${event.message} in ${event.filename}:${event.lineno}`));
  addEventListener("unhandledrejection", ({ reason }) => report(`${reason} ${reason?.stack}`));
  addEventListener("securitypolicyviolation", (event) => report(`${event.violatedDirective} ${event.blockedURI}`));
}

/** Runs in the page: the middle of the first element that matches and can be clicked there. */
function pointAt({ selector, text }) {
  for (const el of document.querySelectorAll(selector)) {
    const label = el.getAttribute("aria-label") ?? el.textContent;
    if (el.disabled || !label.trim().startsWith(text)) continue;
    el.scrollIntoView({ block: "nearest" });
    const box = el.getBoundingClientRect();
    const point = { x: Math.round(box.x + box.width / 2), y: Math.round(box.y + box.height / 2) };
    if (el.contains(document.elementFromPoint(point.x, point.y))) return point;
  }
  return null;
}

/**
 * A window with a proxy of its own in front of `server`. A new port is a new origin, so its cache, storage and cookie
 * start empty. Script errors collect in `faults`.
 */
export async function newVisitor(engine, server, viewport) {
  const page = await engine.newPage(viewport);
  const faults = [];
  const proxy = await underPrefix(server, "/games/");
  proxy.rewrite = async (path, text) => {
    // As on a real network, a game's stylesheet is still on its way when the socket answers.
    if (path.endsWith("/view.css")) await sleep(SLOW_FILE_MS);
    if (path.startsWith("/fault?")) faults.push(decodeURIComponent(path.slice("/fault?".length)));
    // The policy allows no inline script, so the spies ride on the first script of the page.
    if (path.endsWith("/boot.js")) return `(${reportFaults})(); (${spyOnHeads})(); ${text}`;
    return text;
  };
  const shows = (selector) => document.querySelector(selector)?.getBoundingClientRect().height > 0;
  const says = (text) => document.body.innerText.includes(text);

  /** Waits until `test` is true in the page. */
  async function waitFor(test, argument) {
    try {
      return await until(() => page.evaluate(test, argument));
    } catch (cause) {
      const text = await page.evaluate(() => document.body.innerText);
      throw new Error(`never saw ${JSON.stringify(argument) ?? test} in: ${text}\n${faults.join("\n")}`, { cause });
    }
  }

  return {
    ...page,
    proxy,
    faults,
    waitFor,
    open: (hash) => page.goto(`http://127.0.0.1:${proxy.port}/games/${hash}`),
    see: (text) => waitFor(says, text),
    find: (selector) => waitFor(shows, selector),
    async click(selector, text = "") {
      await page.clickAt(await waitFor(pointAt, { selector, text }));
    },
    async close() {
      await page.close();
      proxy.stop();
    },
  };
}
