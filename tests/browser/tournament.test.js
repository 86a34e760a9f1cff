// The tournament at the top of docs/bots.md: its commands are run as printed, and its words in bold are pressed.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { codeOf, press, see } from "./support/browser.js";
import { startServer } from "./support/server.js";
import { suite } from "./support/suite.js";

const site = suite();
const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const found = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** Runs `commands` in a folder that has only the examples. pip takes its package from where tests/run has put it. */
async function openTerminal(commands) {
  const folder = await mkdtemp(join(tmpdir(), "gridcade-"));
  await symlink(inProject("examples"), join(folder, "examples"));
  const env = { PATH: process.env.PATH, PIP_NO_INDEX: "1", PIP_FIND_LINKS: inProject("tests/.tools/wheels") };
  const stdio = ["ignore", "ignore", "inherit"];
  const shell = spawn("bash", ["-ec", commands], { cwd: folder, env, stdio, detached: true });
  const closed = once(shell, "close");
  site.defer(async () => {
    if (shell.exitCode === null) process.kill(-shell.pid);
    await closed;
    await rm(folder, { recursive: true });
  });
}

test("a teacher follows the docs from an empty folder to a finished tournament", async () => {
  const [steps] = found(await readFile(inProject("docs/bots.md"), "utf8"), /## A tournament\n(.*?)\n## /gs);
  assert.ok(steps.split("\n").length <= 30, "it fits on one screen");
  const [serverCommand, botCommands] = found(steps, /```sh\n(.*?)```/gs);
  const [hostSnake, battle, wantToPlay, roundsBox, playSeries, exportCsv] = found(steps, /\*\*(.*?)\*\*/g);
  const [rounds] = found(steps, /type (\d+) under/g);

  // The same server with its usual limits, but already built, and closed to the network.
  assert.equal(serverCommand.trim(), "cargo run --release -- --lan");
  const server = await startServer();
  site.defer(server.stop);

  const host = await site.visit("", { via: server });
  await host.getByRole("link", { name: hostSnake }).click();
  const code = await codeOf(host);
  await host.getByRole("radio", { name: battle }).click();
  await host.getByLabel(wantToPlay).click();

  await openTerminal(botCommands.replaceAll("K7QM2X", code).replaceAll(":8080", `:${server.port}`));
  for (const name of ["Castor", "Pollux"]) await see(host, name);
  await host.getByLabel(roundsBox, { exact: true }).fill(rounds);
  await press(host, playSeries);
  await see(host, `${rounds} rounds played`);

  const [download] = await Promise.all([host.waitForEvent("download"), host.getByText(exportCsv).click()]);
  assert.match(await readFile(await download.path(), "utf8"), /Castor.*Pollux|Pollux.*Castor/s);
  const { standings } = await server.get(`sessions/${code}/standings`);
  assert.equal(standings.length, 2);
  for (const { rating, missed, rounds: played } of standings) {
    assert.deepEqual({ missed, played }, { missed: 0, played: Number(rounds) });
    assert.ok(rating.low < rating.value && rating.value < rating.high);
  }
});
