// Walks through every view of the page, for the accessibility check and for screenshots.

import { inStatus, ofType, press, see } from "./browser.js";
import { postScore } from "./client.js";
import { LAST_MOVE } from "./suite.js";
import { until } from "./wait.js";

const NAMES = ["Grace", "小明", "Amara 🐙", "Søren", "Grace", "Maximiliana von Rosenber", "ليلى"];
const MID_GAME = [
  [2, 0, 0, 4],
  [8, 16, 4, 0],
  [256, 128, 64, 32],
  [512, 1024, 2048, 4096],
];

/** Calls `stop(name, page)` on each view outside a party. */
export async function soloTour(site, device, stop) {
  const as = await postScore(site.server, { name: "Ada" }, 70);
  for (const moves of [30, 50, 90]) await postScore(site.server, { token: as.token }, moves);
  for (const [index, name] of NAMES.entries()) await postScore(site.server, { name }, 40 + 10 * index);
  const page = await site.visit("", { ...device, as });
  const at = async (name, hash, text) => {
    if (hash) await page.goto(new URL(hash, page.url()).href);
    await see(page, text);
    await stop(name, page);
  };
  await at("2048-ready", "#/play/2048/classic", "Start");
  await press(page, "Options");
  await at("options", "", "Apply");
  const setBoard = async (board) => {
    await page.locator("input[name=board]").fill(board.map((row) => row.join(" ")).join("/"));
    await press(page, "Apply");
    // No earlier board has had this tile.
    await page
      .locator(`.tile[data-value="${Math.max(...board.flat())}"]`)
      .first()
      .waitFor();
    await see(page, "Unranked");
    await page.keyboard.press("ArrowLeft");
  };
  await setBoard(LAST_MOVE);
  await at("game-over", "", "Game over");
  await press(page, "Options");
  await setBoard(MID_GAME);
  await inStatus(page, "running");
  await stop("2048", page);
  await press(page, "Invite");
  await page.locator(".qr svg").waitFor();
  await stop("share", page);
  await page.keyboard.press("Escape");
  await press(page, "Restart");
  await at("confirm", "", "Cancel");
  await at("snake-ready", "#/play/snake/classic", "Snake · Classic");
  await at("home", "#/", /^Continue/);
  await at("scores", "#/scores", "Find me");
  await at("scores-empty", "#/scores?game=snake&mode=speedup", "No scores here yet");
  await at("player", "#/player", "Recent games");
  await at("privacy", "#/privacy", "What erasing does");
  await at("identity", `#/identity/${as.token}`, "Switch");
  await at("replay", `#/replay/${as.replay}`, "8×");
  await at("no-such-game", "#/join/ZZZZZZ", "No such game");
}

/** Calls `stop(name, page)` on each view of a party, as its host, a guest and the projector see it. */
export async function partyTour(site, device, stop) {
  const host = await site.host({ game: "snake", mode: "arena" }, device);
  const { session } = host;
  const guest = await site.visit(`#/join/${session}`, device);
  const tv = await site.visit(`#/tv/${session}`, device);
  for (const name of NAMES) await (await site.client({ name })).ask({ type: "join", session });
  await press(host, "Add strong opponent");
  const everyone = async (name, pages, ready) => {
    for (const [role, page] of Object.entries(pages)) {
      await ready(page);
      await stop(`${name}-${role}`, page);
    }
  };
  const endRound = async () => {
    await press(host, "End round");
    await press(host.locator("dialog"), "End round");
  };
  await everyone("lobby", { host, guest, tv }, (page) => page.locator(".qr svg").waitFor());
  await press(host, "Start");
  await until(() => ofType(host.received, "diff").length > 3);
  await press(host, "Pause");
  await everyone("arena", { host, tv }, (page) => inStatus(page, "paused"));
  await endRound();
  await everyone("results", { host, tv }, (page) => see(page, "This round"));
  await press(host, "Change game");
  await host.getByRole("radio", { name: /Race/ }).click();
  await see(host.locator("h1"), "Race");
  await press(host, "Start");
  await everyone("race", { guest, tv }, (page) => inStatus(page, "running"));
  await endRound();
  await press(host, "Podium");
  await everyone("podium", { host, tv }, (page) => page.locator(".steps").waitFor());
  await press(host, "Keep playing");
  await host.locator("#locked").click();
  await everyone("locked", { host, tv }, (page) => see(page, "The door is locked"));
  await host.getByRole("link", { name: "Scores" }).click();
  await see(host, "Your place is kept");
  await stop("way-back", host);
}
