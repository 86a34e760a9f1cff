// The identity outlives the page's storage, in a cookie that only its own page can reach.

import assert from "node:assert/strict";
import { test } from "node:test";
import { address, press, see } from "./support/browser.js";
import { underPrefix } from "./support/proxy.js";
import { startServer } from "./support/server.js";
import { suite } from "./support/suite.js";
import { becomes, until } from "./support/wait.js";

const site = suite();
const tokensKept = async (page) => (await page.context().cookies()).map(({ value }) => value).sort();
const nameIs = (page, name) => becomes(() => page.getByLabel("Your name").inputValue(), name);

/** Opens the page at `url` and switches it to a new player with this name. */
async function become(page, url, name) {
  const { token } = await site.client({ name });
  await page.goto(`${url}#/identity/${token}`);
  await press(page, "Switch");
  await nameIs(page, name);
  await until(async () => (await tokensKept(page)).includes(token));
  return token;
}

/** Does what Safari does after a week away, and comes back to `url`. */
async function returnLater(page, url) {
  await page.goto(`${url}healthz`);
  await page.evaluate(() => localStorage.clear());
  await page.goto(`${url}#/player`);
}

async function proxy(prefix) {
  const via = await underPrefix(site.server, prefix);
  site.defer(via.stop);
  return via;
}

test("the cookie follows a switch of identity, is hidden from scripts, and is renewed by each visit", async () => {
  const url = address(site.server);
  const page = await site.visit("");
  await become(page, url, "Ada");
  const token = await become(page, url, "Grace");
  assert.deepEqual(await tokensKept(page), [token]);
  await returnLater(page, url);
  await nameIs(page, "Grace");

  await page.goto(`${url}identity/elsewhere`);
  assert.equal(await page.evaluate(() => document.cookie), "");
  const [cookie] = await page.context().cookies();
  const tomorrow = Date.now() / 1000 + 86_400;
  await page.context().addCookies([{ ...cookie, expires: tomorrow }]);
  await page.goto(url);
  await until(async () => (await page.context().cookies())[0].expires > tomorrow + 300 * 86_400);
});

test("dropping the identity clears the cookie", async () => {
  const page = await site.visit("");
  await become(page, address(site.server), "Ada");
  await page.evaluate(async () => {
    const main = document.querySelector("script[type=module]").src;
    const { setIdentity } = await import(new URL("lib/storage.js", main));
    setIdentity(null);
  });
  await becomes(() => tokensKept(page), []);
});

test("servers on other ports or under other prefixes of one host each keep their own identity", async () => {
  const via = await proxy("/a/");
  const page = await site.visit("");
  const places = { Ada: address(site.server), Grace: address(via, "", "/a/"), Mary: address(via, "", "/b/") };
  for (const [name, url] of Object.entries(places)) {
    via.prefix = new URL(url).pathname;
    await page.goto(url);
    await page.locator(".poster").first().waitFor();
    assert.equal(await page.locator('.bar [href="#/player"]').textContent(), "You");
    await become(page, url, name);
  }
  for (const [name, url] of Object.entries(places)) {
    via.prefix = new URL(url).pathname;
    await returnLater(page, url);
    await nameIs(page, name);
  }
});

test("an identity that version 0.1.0 stored is kept, and gets its cookie", async () => {
  const as = await site.client({ name: "Ada" });
  const page = await site.visit("#/player", { as });
  await nameIs(page, "Ada");
  await becomes(() => tokensKept(page), [as.token]);
});

test("while the cookie cannot be read, the page makes no new identity to replace it", async () => {
  const via = await proxy("/");
  const page = await site.visit("", { via });
  await become(page, address(via), "Ada");
  via.refuse = (path) => path === "/identity/token";
  await returnLater(page, address(via));
  await see(page, "Try again");
  via.refuse = undefined;
  await press(page, "Try again");
  await nameIs(page, "Ada");
});

test("a page on another origin can neither read, replace nor clear it, though every origin is allowed", async () => {
  const server = await startServer({ flags: ["--allow-origin", "*"] });
  site.defer(server.stop);
  const ours = address(server);
  const page = await site.visit("#/player", { via: server });
  const [token] = await until(async () => (await tokensKept(page)).length && tokensKept(page));

  // Another port of the same host is the hardest case, since the browser does send the cookie from there.
  await page.goto(address(site.server, "healthz"));
  const outcomes = await page.evaluate(async (ours) => {
    const attempt = (path, options) =>
      fetch(ours + path, options).then(
        (response) => response.type,
        () => "blocked",
      );
    const headers = { "Gridcade-Page": ours, Authorization: `Bearer ${"f".repeat(32)}` };
    return {
      games: await attempt("games"),
      read: await attempt("identity/token", { credentials: "include", headers }),
      replace: await attempt("identity/token", { credentials: "include", headers, method: "PUT" }),
      clear: await attempt("identity/token", { credentials: "include", headers, method: "DELETE" }),
    };
  }, ours);
  assert.deepEqual(outcomes, { games: "cors", read: "blocked", replace: "blocked", clear: "blocked" });
  assert.deepEqual(await tokensKept(page), [token]);
});
