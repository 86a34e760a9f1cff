// Drives the page in real Chromium, on a plain-HTTP host name as a phone on a LAN would see it.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { PATIENCE_MS } from "./wait.js";

export const PHONE = { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true };
export const DESKTOP = { viewport: { width: 1280, height: 760 } };
export const CHROMIUM_FLAGS = [
  "--host-resolver-rules=MAP lan.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--no-proxy-server",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

export function onPath(...names) {
  const paths = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  return paths.find(existsSync) ?? assert.fail(`none of ${names.join(", ")} is on the PATH`);
}

export const chromiumPath = () => onPath("chromium", "chromium-browser", "google-chrome");
export const launch = () => chromium.launch({ executablePath: chromiumPath(), args: CHROMIUM_FLAGS });
export const address = ({ port }, hash = "", prefix = "/") => `http://lan.test:${port}${prefix}${hash}`;

/** A new tab, which records its socket's traffic in `sent` and `received`, and anything wrong in `faults`. */
export async function newTab(context) {
  const page = Object.assign(await context.newPage(), { sent: [], received: [], faults: [] });
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => page.faults.push(error.stack || error.message));
  page.on("console", (line) => line.text().includes("Content Security Policy") && page.faults.push(line.text()));
  page.on(
    "request",
    (asked) => /^http:\/\/(lan\.test|127\.0\.0\.1):|^data:/.test(asked.url()) || page.faults.push(asked.url()),
  );
  page.on("websocket", (socket) => {
    socket.on("framesent", ({ payload }) => page.sent.push(JSON.parse(payload)));
    socket.on("framereceived", ({ payload }) => page.received.push(JSON.parse(payload)));
  });
  return page;
}

/** Makes a context's visitor someone whom the server already knows. */
export function actAs(context, { token, player }) {
  const seed = (identity) => {
    for (const [key, value] of Object.entries(identity)) localStorage[`gridcade.${key}`] ??= value;
  };
  return context.addInitScript(seed, { token, ...player });
}

export const inStatus = (page, status) => page.locator(`.stage[data-status="${status}"]`).waitFor();
export const press = (page, name) =>
  page
    .getByRole("button", { name, exact: typeof name === "string" })
    .first()
    .click();
export const see = (page, text) => page.getByText(text).locator("visible=true").first().waitFor();
export const ofType = (messages, type) => messages.filter((message) => message.type === type);
export const movesSent = (page) => ofType(page.sent, "move").map(({ dir }) => dir);

export async function codeOf(page) {
  await page.waitForFunction(() => location.hash.startsWith("#/join/"));
  return page.url().split("/").at(-1);
}

/** The first 2048 board, read from where its tiles are drawn. Tiles that overlap add up, so a stray one shows. */
export function tilesOf(page) {
  return page
    .locator(".board")
    .first()
    .evaluate((board) => {
      const slots = [...board.querySelectorAll("i")].map((slot) => slot.getBoundingClientRect());
      const size = Math.sqrt(slots.length);
      const values = slots.map(() => 0);
      for (const tile of board.querySelectorAll(".tile")) {
        const { x, y } = tile.getBoundingClientRect();
        values[slots.findIndex((slot) => Math.hypot(slot.x - x, slot.y - y) < 1.5)] += Number(tile.textContent);
      }
      return Array.from({ length: size }, (_, row) => values.slice(row * size, (row + 1) * size));
    });
}

/** Puts a finger down and moves it through `points`. Returns a function that lifts it. */
export async function drag(page, [first, ...points]) {
  const cdp = await page.context().newCDPSession(page);
  const touch = (type, point) => cdp.send("Input.dispatchTouchEvent", { type, touchPoints: point ? [point] : [] });
  await touch("touchStart", first);
  for (const point of points) await touch("touchMove", point);
  return () => touch("touchEnd");
}

/** Runs in the page: keeps `window.heads`, each snake's head as last painted, in cells. The player's is last. */
export function spyOnHeads() {
  const pen = CanvasRenderingContext2D.prototype;
  const { arc, clearRect } = pen;
  const [HEAD, PUPIL] = [0.47, 0.11];
  let pupils = [];
  window.heads = [];
  pen.clearRect = function (...box) {
    [window.heads, pupils] = [[], []];
    clearRect.apply(this, box);
  };
  pen.arc = function (x, y, radius, ...angles) {
    if (radius === HEAD && this.globalAlpha === 1)
      window.heads.push({ x, y, cell: [Math.round(x) + 0, Math.round(y) + 0] });
    if (radius === PUPIL && pupils.push({ x, y }) % 2 === 0) {
      const [head, other] = [window.heads[pupils.length / 2 - 1], pupils.at(-2)];
      const [dx, dy] = [x + other.x - 2 * head.x, y + other.y - 2 * head.y];
      head.facing = Math.abs(dx) > Math.abs(dy) ? (dx > 0 ? "right" : "left") : dy > 0 ? "down" : "up";
    }
    arc.call(this, x, y, radius, ...angles);
  };
}

/** Runs in the page: keeps its newest socket in `window.socket`. */
export function exposeSocket() {
  window.WebSocket = class extends WebSocket {
    constructor(url) {
      super(url);
      window.socket = this;
    }
  };
}
