// Draws the pictures of link previews into static/pictures/: one from each game's poster, and one with all of them.

import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { launch } from "../browser/support/browser.js";

const STATIC = fileURLToPath(new URL("../../static/", import.meta.url));
const GAMES = `${STATIC}assets/games/`;
/** The size that server/web/previews/html.rs declares. */
const viewport = { width: 1200, height: 630 };
const STYLE = `
  body { display: grid; grid-template-rows: 1fr auto; gap: 30px; height: 530px; margin: 50px 70px; background: #251c35 }
  div { display: flex; align-items: center; justify-content: center; gap: 30px; min-height: 0 }
  div svg { flex: 1; min-width: 0; max-height: 100% }
  .wordmark { justify-self: center; height: 50px; fill: #f5efe4; filter: drop-shadow(5px 5px 0 #ff7a52) }`;

const posters = new Map();
for (const file of readdirSync(GAMES).filter((name) => name.endsWith(".svg"))) {
  posters.set(file.replace(".svg", ""), readFileSync(GAMES + file, "utf8"));
}
posters.set("gridcade", [...posters.values()].join(""));

const browser = await launch();
const page = await browser.newPage({ viewport });
// The page's own module draws the wordmark, and a module needs an origin to load from.
await page.route("**/*", (route) => route.fulfill({ path: STATIC + new URL(route.request().url()).pathname }));
await page.goto("http://lan.test/assets/lib/pixels.js");
for (const [name, poster] of posters) {
  await page.setContent(`<style>${STYLE}</style><div>${poster}</div>`);
  await page.evaluate(async () => document.body.append((await import("/assets/lib/pixels.js")).wordmark()));
  await page.screenshot({ path: `${STATIC}pictures/${name}.png` });
}
await browser.close();
