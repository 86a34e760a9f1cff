// What a test file starts from: one server, one browser, and visitors who are cleaned up and checked for faults.

import assert from "node:assert/strict";
import { after, afterEach, before } from "node:test";
import { actAs, address, DESKTOP, launch, newTab, spyOnHeads } from "./browser.js";
import { connect } from "./client.js";
import { badNetwork } from "./proxy.js";
import { startServer } from "./server.js";

/** A snake that cannot die by itself, so that no test races it to a wall. */
export const ENDLESS = { wrap: true };

export function suite() {
  let browser;
  let [tabs, cleanups] = [[], []];
  const site = {
    /** Runs `cleanup` when the test ends. */
    defer: (cleanup) => cleanups.unshift(cleanup),

    /** Opens a link as a new visitor. `as` gives them an identity, and `init` runs before the page's scripts. */
    async visit(hash, { via = site.server, prefix, as, init, ...device } = {}) {
      const context = await browser.newContext({ ...DESKTOP, locale: "en-US", ...device });
      site.defer(() => context.close());
      await context.addInitScript(spyOnHeads);
      if (as) await actAs(context, as);
      if (init) await context.addInitScript(init);
      return site.tab(context, address(via, hash, prefix));
    },

    async tab(context, url) {
      const page = await newTab(context);
      tabs.push(page);
      await page.goto(url);
      return page;
    },

    async network(settings) {
      const network = await badNetwork(site.server, settings);
      site.defer(network.stop);
      return network;
    },

    async client(hello, server = site.server) {
      const client = await connect(server, hello);
      site.defer(client.close);
      return client;
    },

    /** Creates a session with options, and opens it as its host. */
    async host(round, { server = site.server, ...device } = {}) {
      const as = await site.client({}, server);
      const { session } = await as.ask({ type: "create", ...round });
      const page = await site.visit(`#/join/${session}`, { via: server, as, ...device });
      await page.locator(".stage").waitFor();
      return Object.assign(page, { session });
    },
  };
  before(async () => {
    [site.server, browser] = await Promise.all([startServer({ flags: ["--no-limits"] }), launch()]);
  });
  afterEach(async () => {
    const [faults, due] = [tabs.flatMap((page) => page.faults), cleanups];
    [tabs, cleanups] = [[], []];
    for (const cleanup of due) await cleanup();
    assert.deepEqual(faults, []);
  });
  after(() => Promise.all([browser?.close(), site.server?.stop()]));
  return site;
}

/** One move left scores 16, and whichever tile comes then, no move is left. */
export const LAST_MOVE = [
  [8, 8, 32, 64],
  [128, 256, 512, 1024],
  [8, 16, 32, 64],
  [128, 256, 512, 1024],
];
