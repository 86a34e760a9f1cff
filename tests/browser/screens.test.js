// Every screen agrees with the server: places, results, replays, removals and pauses, on several browsers at once.

import assert from "node:assert/strict";
import { test } from "node:test";
import { codeOf, exposeSocket, inStatus, movesSent, ofType, PHONE, press, see } from "./support/browser.js";
import { snapshotOf } from "./support/client.js";
import { startServer } from "./support/server.js";
import { LAST_MOVE, suite } from "./support/suite.js";
import { becomes, until } from "./support/wait.js";

const site = suite();
const deaths = (client) => ofType(client.log, "diff").flatMap(({ died }) => died ?? []);
const seatOf = (snapshot, { player }) => snapshot.players.find(({ id }) => id === player.id).seat;
const nameAt = (snapshot, seat) => snapshot.players.find((player) => player.seat === seat).name;
const placesIn = (snapshot) => snapshot.places.map(([seat, place]) => [String(place), nameAt(snapshot, seat)]);
const textOn = (page) => page.locator("main").textContent();

/** The place and the name in each of these rows. */
const rowsOn = (page, rows) =>
  page
    .locator(rows)
    .evaluateAll((all) => all.map((row) => [row.firstChild, row.querySelector("bdi")].map((el) => el.textContent)));

/** A party whose host only runs it, with players who have no screen. */
async function party(round, names) {
  const host = await site.client({ name: "Host" });
  const { session } = await host.ask({ type: "create", play: false, ...round });
  const guests = [];
  for (const name of names) {
    const guest = await site.client({ name });
    await guest.ask({ type: "join", session });
    guests.push(guest);
  }
  return { host, session, guests };
}

async function onStage(hash, device) {
  const page = await site.visit(hash, device);
  await page.locator(".stage[data-status]").waitFor();
  return page;
}

/** Runs in the page: notes in `window.covered` whether a name or the overview was ever painted after a snake. */
function spyOnLayers() {
  const pen = CanvasRenderingContext2D.prototype;
  const { clearRect, stroke, drawImage, strokeRect } = pen;
  let snakeIsPainted = false;
  window.covered = {};
  pen.clearRect = function (...box) {
    snakeIsPainted = false;
    clearRect.apply(this, box);
  };
  pen.stroke = function () {
    snakeIsPainted = true;
    stroke.call(this);
  };
  pen.drawImage = function (...image) {
    window.covered.byName ||= snakeIsPainted;
    drawImage.apply(this, image);
  };
  pen.strokeRect = function (...box) {
    window.covered.byOverview ||= snakeIsPainted;
    strokeRect.apply(this, box);
  };
}

test("a battle has the server's places on a phone that is out, on the projector and in the replay", async () => {
  const options = { seed: "places", tick_ms: 50, width: 60, height: 60 };
  const { host, session, guests } = await party({ game: "snake", mode: "battle", options }, ["Ada", "Bo", "Cy"]);
  const [ada] = guests;
  for (let count = 0; count < 5; count++) host.send({ type: "add_opponent", level: "strong" });
  const [phone, projector] = await Promise.all([
    onStage(`#/join/${session}`, { ...PHONE, as: ada, init: spyOnLayers }),
    onStage(`#/tv/${session}`),
  ]);
  await becomes(() => phone.evaluate("covered"), { byName: false, byOverview: false });
  const seat = seatOf(await snapshotOf(site.server, session), ada);
  host.send({ type: "start" });
  // Nobody steers the three people.
  await until(() => deaths(host).filter((death) => death.seat < 3).length === 3);
  host.send({ type: "pause" });
  await inStatus(phone, "paused");

  const snapshot = await snapshotOf(site.server, session);
  const [, place] = snapshot.places.find(([placed]) => placed === seat);
  for (const page of [phone, projector]) await becomes(() => rowsOn(page, ".standings li"), placesIn(snapshot));
  await Promise.all([see(phone, "You are out"), see(phone, `Place ${place} of 8.`), see(phone, `${place}/8`)]);
  assert.equal(await phone.locator(".standings .mine b").textContent(), "Out");
  assert.equal(await phone.locator(".pad").isVisible(), false);
  await until(() => phone.evaluate(() => window.heads.length > 0));
  await phone.reload();
  await see(phone, "You are out");

  const { results, replay } = await host.ask({ type: "end" }, "over");
  const final = results.map((result) => [String(result.place), nameAt(snapshot, result.seat)]);
  assert.deepEqual(final, placesIn(snapshot));
  const viewer = await onStage(`#/replay/${replay}?player=${ada.player.id}`, PHONE);
  await viewer.getByRole("slider").press("End");
  for (const page of [phone, projector, viewer]) {
    await becomes(() => rowsOn(page, ".round-results tbody tr"), final);
    await see(page, "Places go by time survived, then by score.");
  }
  await becomes(() => rowsOn(viewer, ".standings li"), final);
  await see(viewer, new RegExp(`Ada. placed ${place} of 8`));
  const lasted = results.find((result) => result.seat === seat).ranking[0].value;
  const seconds = (Math.floor(lasted / 100) / 10).toFixed(1).padStart(4, "0");
  assert.equal(await viewer.locator("tr[aria-current] .strong").textContent(), `0:${seconds}`);
  await press(viewer, "Step back");
  await viewer.locator(".outcome").waitFor({ state: "detached" });
});

test("an arena tells who took out whom, and a removed player leaves every screen at once", async () => {
  const names = ["Ada", "Bo", "Cyril", "Dina", "Emre", "Farah", "Goran", "Hana"];
  const options = { seed: "feed", tick_ms: 40, width: 14, height: 14, wrap: true };
  const { host, session, guests } = await party({ game: "snake", mode: "arena", options }, names);
  const [watcher, projector] = await Promise.all([onStage(`#/watch/${session}`, PHONE), onStage(`#/tv/${session}`)]);
  host.send({ type: "start" });
  await until(() => {
    for (const guest of guests) guest.send({ type: "move", dir: Math.random() < 0.5 ? "up" : "left" });
    // With two who have taken someone out, one is left to count after the removal.
    return new Set(deaths(host).flatMap(({ cause, by }) => (cause === "body" ? by : []))).size > 1;
  });
  host.send({ type: "pause" });
  await until(() => ofType(host.log, "status").some(({ status }) => status === "paused"));
  const snapshot = await snapshotOf(site.server, session);
  const last = deaths(host).findLast(({ by }) => by !== undefined);
  const culprit = snapshot.players.find(({ seat }) => seat === last.by);
  for (const page of [watcher, projector]) {
    await inStatus(page, "paused");
    const line = await page.locator(".feed li").first().textContent();
    assert.match(line, last.cause === "body" ? /took out/ : /head-on/);
    assert.ok(line.includes(culprit.name) && line.includes(nameAt(snapshot, last.seat)), line);
  }

  await host.ask({ type: "remove", player: culprit.id }, "players");
  for (const page of [watcher, projector]) {
    await becomes(() => page.locator(".standings li").count(), 7);
    assert.doesNotMatch(await textOn(page), new RegExp(`${culprit.name}|—`));
  }
  const { results, replay } = await host.ask({ type: "end" }, "over");
  const counts = results.map(({ details }) => String(details.takedowns));
  const viewer = await onStage(`#/replay/${replay}`);
  await viewer.getByRole("slider").press("End");
  for (const page of [watcher, projector, viewer]) {
    await becomes(() => page.locator("td.takedowns").allTextContents(), counts);
    assert.doesNotMatch(await textOn(page), new RegExp(`${culprit.name}|—`));
  }
  assert.equal(counts.length, 7);
  assert.ok(counts.some((count) => count !== "0"));
});

test("a stuck race board says so until the end, ties are shared, and a removed board is gone", async () => {
  const names = Array.from({ length: 16 }, (_, index) => `Racer ${index + 1}`);
  const round = { game: "2048", mode: "race", options: { board: LAST_MOVE } };
  const { host, session, guests } = await party(round, names);
  const [phone, projector] = await Promise.all([
    onStage(`#/join/${session}`, { ...PHONE, as: guests[0] }),
    onStage(`#/tv/${session}`),
  ]);
  host.send({ type: "start" });
  await inStatus(phone, "running");
  await phone.keyboard.press("ArrowLeft");
  await Promise.all([see(phone, "No moves left. Your score stands."), see(phone, "Place 1 of 16.")]);
  await phone.reload();
  await see(phone, "No moves left. Your score stands.");
  assert.equal(await phone.locator(".pad").isVisible(), false);

  host.send({ type: "remove", player: guests[1].player.id });
  await becomes(() => projector.locator(".board").count(), 15);
  await Promise.all([see(phone, "Place 1 of 15."), see(phone, "1/15")]);
  for (const guest of guests.slice(2, 15)) guest.send({ type: "move", dir: "left" });
  await until(() => ofType(host.log, "diff").length === 14);
  await becomes(() => projector.locator(".standings .place").allTextContents(), Array(12).fill("1"));
  const { replay } = await host.ask({ type: "end" }, "over");
  await becomes(() => projector.locator(".winners li").count(), 14);

  // With no player in the link, a replay follows whoever opens it. The last row is then scrolled into sight.
  const viewer = await onStage(`#/replay/${replay}`, { ...PHONE, as: guests[15] });
  await viewer.getByRole("slider").press("End");
  await see(viewer, /Racer 16. placed 15 of 15/);
  assert.ok(viewer.url().endsWith(`?player=${guests[15].player.id}`));
  assert.equal(await viewer.locator(".board").count(), 15);
  const isOnTop = (row) => {
    const { x, y, width, height } = row.getBoundingClientRect();
    return row.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  };
  await until(() => viewer.locator("tr[aria-current]").evaluate(isOnTop));
});

test("a projector has room for its tables' last lines, and its lobby gives each option's value", async () => {
  const names = Array.from({ length: 16 }, (_, index) => `Racer ${index + 1}`);
  const board = [
    [2, 2, 0],
    [0, 0, 0],
    [0, 0, 0],
  ];
  const { host, session, guests } = await party({ game: "2048", mode: "race", options: { board } }, names);
  const projector = await onStage(`#/tv/${session}`, { viewport: { width: 1280, height: 720 } });
  const lastLines = projector.getByText(/^and \d+ more$/).filter({ visible: true });
  const areWhole = (lines) =>
    lines.map((line) => line.getBoundingClientRect().bottom <= line.closest(".sheet").getBoundingClientRect().bottom);
  host.send({ type: "start" });
  await inStatus(projector, "running");
  await guests[0].ask({ type: "move", dir: "left" }, "diff");
  await host.ask({ type: "end" }, "over");
  await becomes(() => lastLines.evaluateAll(areWhole), [true, true]);

  await host.ask({ type: "again" });
  await see(projector, "Time 3:00 · Board 3×3");
  await becomes(() => lastLines.evaluateAll(areWhole), [true]);
});

test("an opponent that gives way to a person is not counted", async () => {
  const phone = await onStage("#/play/snake/arena", PHONE);
  const session = await codeOf(phone);
  await inStatus(phone, "running");
  await (await site.client()).ask({ type: "join", session });
  const { players, places } = await snapshotOf(site.server, session);
  assert.equal(players.length, places.length + 1);
  await until(() => phone.received.some((message) => message.players?.some(({ removed }) => removed)));
  await becomes(() => phone.locator(".standings li").count(), places.length);
  assert.match(await phone.locator(".stats .place dd").textContent(), new RegExp(`/${places.length}$`));
});

test("spectators of a solo game see who plays, how many watch, that the player has gone, and the result", async () => {
  let player = await site.client({ name: "Ada" });
  const { session } = await player.ask({ type: "create", game: "2048", options: { board: LAST_MOVE } });
  const skipsTime = () => {
    const now = performance.now.bind(performance);
    window.skipped = 0;
    performance.now = () => now() + window.skipped;
  };
  const screens = await Promise.all([
    onStage(`#/watch/${session}`, { ...PHONE, init: skipsTime }),
    onStage(`#/tv/${session}`),
  ]);
  const [watcher, projector] = screens;
  const onBoth = (text) => Promise.all(screens.map((page) => see(page, text)));
  const sizeOf = (part) => projector.locator(part).evaluate((el) => Number.parseFloat(getComputedStyle(el).fontSize));
  assert.ok((await sizeOf(".watched")) > (await sizeOf(".title h1")));
  await (await site.client()).ask({ type: "watch", session });
  await onBoth("3 watching");
  await player.ask({ type: "start" }, "status");
  player.close();
  await onBoth(/Ada. has gone/);

  player = await site.client({ token: player.token });
  await player.ask({ type: "join", session });
  await player.ask({ type: "move", dir: "left" }, "over");
  await player.ask({ type: "again", options: {} });
  await until(() => ofType(watcher.received, "snapshot").some(({ status, ranked }) => status === "waiting" && ranked));
  for (const page of screens) await becomes(() => page.locator(".finish bdi").allTextContents(), ["Ada"]);
  await player.ask({ type: "start" }, "status");
  await watcher.evaluate("skipped = 9000");
  await inStatus(watcher, "running");
  await watcher.locator(".finish").waitFor({ state: "detached" });

  await player.ask({ type: "leave" }, "left");
  await until(() => ofType(watcher.received, "left").length);
  await Promise.all([see(watcher, "Game over"), see(watcher, /Ada. has gone/)]);
});

/** Runs in the page: presses Escape the moment that play goes on, so that the snake never reaches a wall. */
function pauseAtOnce() {
  const stage = document.querySelector(".stage");
  const escapeKey = () => new KeyboardEvent("keydown", { key: "Escape", bubbles: true });
  const pause = () => stage.dataset.status === "running" && document.body.dispatchEvent(escapeKey());
  new MutationObserver(pause).observe(stage, { attributeFilter: ["data-status"] });
}

test("a ranked Snake is hidden while paused, resumes with a countdown, and is told what pausing costs", async () => {
  const as = await site.client();
  const { session } = await as.ask({ type: "create", game: "snake" });
  for (const type of ["start", "resume", "resume", "resume"]) {
    await as.ask({ type }, "status");
    await as.ask({ type: "pause" }, "status");
  }
  const [page, watcher] = await Promise.all([
    onStage(`#/join/${session}`, { ...PHONE, as, init: exposeSocket }),
    onStage(`#/watch/${session}`),
  ]);
  await page.evaluate(pauseAtOnce);
  for (const screen of [page, watcher]) {
    await see(screen, "The board is hidden");
    assert.equal(await screen.locator("canvas").isVisible(), false);
  }
  await see(page, "You can pause once more and stay ranked.");
  await page.keyboard.press("ArrowDown");
  await see(page, "Another pause now would make this round unranked.");
  assert.deepEqual(movesSent(page), []);
  const statuses = ofType(page.received, "status").map(({ status }) => status);
  assert.deepEqual(statuses, ["countdown", "running", "paused"]);

  await Promise.all([see(page, "No pauses left"), page.locator(".prompt").getByRole("button").click()]);
  await see(page, "it was paused too often");
  assert.equal(await page.locator("canvas").isVisible(), true);
  await page.evaluate(() => window.socket.send('{"type":"end"}'));
  await page.locator(".finish").getByText("it was paused too often").waitFor();
});

test("the end card says when a script's pace put a score on the bots' board", async () => {
  const server = await startServer();
  site.defer(server.stop);
  const script = await site.client({}, server);
  const { session } = await script.ask({ type: "create", game: "2048" });
  const page = await onStage(`#/watch/${session}`, { via: server });
  script.send({ type: "start" });
  await until(() => {
    for (const dir of ["left", "down", "right", "down", "left", "down", "right", "up"])
      script.send({ type: "move", dir });
    // A board that fills before the pace is judged is played again.
    const over = ofType(script.log, "over").at(-1);
    if (over && over.results[0].board !== "bots") {
      script.log.length = 0;
      for (const type of ["again", "start"]) script.send({ type });
    }
    return over?.results[0].board === "bots";
  });
  await page.reload();
  await see(page, "so it is on the bots' board");
});
