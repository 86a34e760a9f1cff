// What the page's measurements share: a server, a browser, and a seat in a round.

import { actAs, address, launch, newTab, spyOnHeads } from "../../tests/browser/support/browser.js";
import { connect } from "../../tests/browser/support/client.js";
import { badNetwork } from "../../tests/browser/support/proxy.js";
import { startServer } from "../../tests/browser/support/server.js";

/**
 * Opens `round` in a page behind a bad network, starts it, and runs `measure(page, witness)`. The witness watches
 * the same round with no delay. With `watch`, the page is a spectator.
 */
export async function withRound({ round, opponents = 0, network, device, watch = false, spy = true }, measure) {
  const [server, browser] = await Promise.all([startServer({ flags: ["--no-limits"] }), launch()]);
  const proxy = await badNetwork(server, network);
  try {
    const [host, witness] = await Promise.all([connect(server), connect(server)]);
    const { session } = await host.ask({ type: "create", ...round });
    for (let added = 0; added < opponents; added++) host.send({ type: "add_opponent", level: "strong" });
    await witness.ask({ type: "watch", session });
    const context = await browser.newContext(device);
    if (spy) await context.addInitScript(spyOnHeads);
    await actAs(context, host);
    const page = await newTab(context);
    await page.goto(address(proxy, `#/${watch ? "watch" : "join"}/${session}`));
    await page.locator(".stage").waitFor();
    if (watch) host.send({ type: "start" });
    else await page.getByRole("button", { name: "Start", exact: true }).click();
    await page.locator('.stage[data-status="running"]').waitFor();
    return await measure(page, witness);
  } finally {
    await browser.close();
    proxy.stop();
    await server.stop();
  }
}

export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];

/** Runs the cases named on the command line, or all of them, and prints a line for each. */
export async function report(cases) {
  const asked = process.argv.slice(2);
  for (const name of asked.length ? asked : Object.keys(cases)) console.log(name, JSON.stringify(await cases[name]()));
}
