// The same visits in WebKit, Firefox and Chromium. Every visit is a first one, and any script error fails its test.
// With SHOTS set to a size, such as 390x760, it plays at that size and photographs each screen into shots/.

import assert from "node:assert/strict";
import { mkdir } from "node:fs/promises";
import { after, afterEach, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { connect, postScore, snapshotOf } from "./support/client.js";
import { ENGINES, newVisitor } from "./support/engines.js";
import { startServer } from "./support/server.js";
import { LAST_MOVE } from "./support/suite.js";
import { becomes, eventually, until } from "./support/wait.js";

const { SHOTS } = process.env;
const [width, height] = (SHOTS ?? "390x760").split("x").map(Number);
/** Before a photograph, for animations to end and the frame to reach the screen. */
const SETTLE_MS = 800;

let server;
/** The one engine that is running. */
let running;
let visitors = [];

before(async () => {
  server = await startServer({ flags: ["--no-limits"] });
});
afterEach(closeVisitors);
after(() => Promise.all([running?.engine.close(), server?.stop()]));

/** Declares a test for each engine, which is started when its first test needs it. */
function inEachEngine(tests) {
  for (const [name, launch] of Object.entries(ENGINES)) {
    for (const [title, body] of Object.entries(tests)) {
      test(`${name}: ${title}`, async (t) => {
        if (running?.name !== name) {
          await running?.engine.close();
          running = { name, engine: await launch() };
        }
        await body(t);
      });
    }
  }
}

async function newcomer() {
  const visitor = await newVisitor(running.engine, server, { width, height });
  visitors.push(visitor);
  return visitor;
}

async function visit(hash) {
  const visitor = await newcomer();
  await visitor.open(hash);
  return visitor;
}

async function closeVisitors() {
  const leaving = visitors;
  visitors = [];
  const faults = leaving.flatMap((visitor) => visitor.faults);
  for (const visitor of leaving) await visitor.close();
  assert.deepEqual(faults, []);
}

async function photograph(visitor, screen) {
  if (!SHOTS) return;
  await sleep(SETTLE_MS);
  const folder = fileURLToPath(new URL("shots/", import.meta.url));
  await mkdir(folder, { recursive: true });
  await visitor.screenshot(`${folder}${running.name.toLowerCase()}-${SHOTS}-${screen}.png`);
}

const sessionOf = (visitor) => visitor.waitFor(() => location.hash.match(/^#\/join\/(\w+)/)?.[1]);
const nameInBar = (visitor) => visitor.evaluate(() => document.querySelector('.bar [href="#/player"]').textContent);

/** Waits until the visitor's 2048 board has the tiles that the server has, and returns the server's board. */
function agreedBoard(visitor, session) {
  const ownTiles = () => [...document.querySelector(".board").querySelectorAll(".tile")].map((el) => el.textContent);
  return eventually(async () => {
    const [board] = (await snapshotOf(server, session)).state.boards;
    assert.deepEqual((await visitor.evaluate(ownTiles)).sort(), board.cells.flat().filter(Boolean).map(String).sort());
    return board;
  });
}

inEachEngine({
  async "every kind of link opens"(t) {
    const ada = await postScore(server, { name: "Ada" });
    const host = await connect(server);
    t.after(host.close);
    const { session } = await host.ask({ type: "create", game: "2048", mode: "race", private: false });
    const links = [
      ["home", "", ".poster"],
      ["2048", "#/play/2048/classic", ".tile"],
      ["snake", "#/play/snake/classic", ".prompt"],
      ["match", "#/play/2048/race", ".stage.several"],
      ["host-2048", "#/host/2048", ".lobby.hosting .qr svg"],
      ["host-snake", "#/host/snake", ".lobby.hosting .qr svg"],
      ["join", `#/join/${session}`, ".lobby input"],
      ["watch", `#/watch/${session}`, '.lobby [href^="#/join"]'],
      ["projector", `#/tv/${session}`, ".qr svg"],
      ["tv", "#/tv", ".stage"],
      ["replay", `#/replay/${ada.replay}`, ".tile"],
      ["replay-projector", `#/tv/replay/${ada.replay}`, ".tile"],
      ["beat", `#/beat/${ada.replay}`, ".rival"],
      ["scores", "#/scores", "td.who"],
      ["player", `#/player/${ada.player.id}`, ".bests li"],
      ["you", "#/player", "main input"],
      ["identity", `#/identity/${ada.token}`, ".message button"],
      ["no-such-game", "#/join/ZZZZZZ", '.message [href="#/"]'],
      ["no-such-page", "#/nowhere", '.message [href="#/"]'],
    ];
    for (const [screen, hash, expected] of links) {
      const visitor = await visit(hash);
      await visitor.find(expected);
      await photograph(visitor, screen);
      await closeVisitors();
    }
  },

  async "2048 plays from the home page"() {
    const visitor = await visit("");
    await visitor.click('.modes [href$="2048/classic"]');
    await visitor.find(".tile");
    const session = await sessionOf(visitor);
    for (let turn = 0; turn < 8; turn++) {
      for (const key of ["ArrowLeft", "s", "ArrowRight"]) await visitor.press(key);
    }
    await until(async () => (await agreedBoard(visitor, session)).score > 0);
    await photograph(visitor, "2048-playing");

    await visitor.click("button", "Options");
    await visitor.find("dialog input[name=board]");
    await photograph(visitor, "options");
  },

  async "the last move of 2048 brings the end card"(t) {
    // A secret link is taken only if there is something behind it.
    const { token } = await postScore(server, {});
    const ada = await connect(server, { token });
    t.after(ada.close);
    const { session } = await ada.ask({ type: "create", game: "2048", mode: "classic", options: { board: LAST_MOVE } });
    const visitor = await visit(`#/identity/${ada.token}`);
    await visitor.click("button", "Switch");
    await visitor.find("main input");
    await visitor.open(`#/join/${session}`);
    await visitor.find(".tile");
    await visitor.press("ArrowLeft");
    await visitor.find(".finish");
    await visitor.see("Game over");
    await photograph(visitor, "2048-over");
  },

  async "Snake plays from the home page into a wall"() {
    const visitor = await visit("");
    await visitor.click('.modes [href$="snake/classic"]');
    await visitor.waitFor(() => window.heads.length === 1);
    const session = await sessionOf(visitor);
    await visitor.press("ArrowDown");
    await visitor.find(".finish");
    const { status, state } = await snapshotOf(server, session);
    assert.equal(status, "over");
    assert.equal(state.snakes[0].dir, "down");
    await photograph(visitor, "snake-over");
  },

  async "a host, a guest and a projector play a round and reach the podium"() {
    const host = await visit("#/host/2048");
    const session = await sessionOf(host);
    const projector = await visit(`#/tv/${session}`);
    const guest = await visit(`#/join/${session}`);
    const everyone = async (screen, selector) => {
      for (const [role, visitor] of Object.entries({ host, guest, projector })) {
        await visitor.find(selector);
        await photograph(visitor, `${screen}-${role}`);
      }
    };
    await host.see("2 players");
    await host.click("button", "Start");
    await everyone("race", '.stage[data-status="running"] .tile');
    for (let turn = 0; turn < 8; turn++) {
      for (const key of ["ArrowLeft", "ArrowDown", "ArrowRight"]) await guest.press(key);
    }
    await until(async () => (await snapshotOf(server, session)).state.boards[1].score > 0);
    await host.click("button", "End round");
    await host.click("dialog button", "End round");
    await everyone("results", ".sheet table");
    await host.click("button", "Podium");
    await everyone("podium", ".steps");
    const winner = await projector.evaluate(() => document.querySelector(".steps bdi").textContent);
    assert.equal(winner, await nameInBar(guest));
  },

  async "a player whose storage was erased is still in their seat"() {
    const visitor = await newcomer();
    const { rewrite } = visitor.proxy;
    let cookieRequests = 0;
    visitor.proxy.rewrite = (path, text) => {
      if (path === "/identity/token") cookieRequests++;
      return rewrite(path, text);
    };
    await visitor.open("#/play/2048/classic");
    await visitor.find(".tile");
    const name = await nameInBar(visitor);
    // One found no cookie, and one set it.
    await becomes(() => cookieRequests, 2);
    await visitor.evaluate(() => localStorage.clear());
    await visitor.reload();
    await visitor.find('[role="application"] .tile');
    assert.equal(await nameInBar(visitor), name);
  },

  async "a file that does not load ends in a message, and its button brings the game"() {
    for (const file of [
      "main.js",
      "lib/dom.js",
      "css/base.css",
      "lang/en.js",
      "session/stage.js",
      "games/2048.js",
      "2048/view.css",
    ]) {
      const visitor = await newcomer();
      visitor.proxy.refuse = (path) => path.endsWith(file);
      await visitor.open("#/play/2048/classic");
      // The page may first try one reload by itself.
      const reloadsItself = !["main.js", "lib/dom.js", "css/base.css"].includes(file);
      if (reloadsItself) await visitor.waitFor(() => performance.getEntriesByType("navigation")[0].type === "reload");
      await visitor.see("Part of this page did not load");
      await photograph(visitor, `failed-${file.replace(/\W/g, "-")}`);
      visitor.proxy.refuse = undefined;
      await visitor.click("button", "Try again");
      await visitor.waitFor(() => !document.querySelector(".trouble") && !!document.querySelector(".tile"));
      // The failure is the one fault that this test causes.
      visitor.faults = visitor.faults.filter((fault) => !fault.includes("did not load"));
      await closeVisitors();
    }
  },
});
