// Share on end cards and replays, and the pages that shared links open.

import assert from "node:assert/strict";
import { test } from "node:test";
import { AxeBuilder } from "@axe-core/playwright";
import en from "../../static/assets/sharing/lang/en.js";
import zh from "../../static/assets/sharing/lang/zh.js";
import { address, exposeSocket, inStatus, PHONE, press, see } from "./support/browser.js";
import { postScore } from "./support/client.js";
import { underPrefix } from "./support/proxy.js";
import { LAST_MOVE, suite } from "./support/suite.js";
import { until } from "./support/wait.js";

const site = suite();

/** Runs in the page: keeps what is copied in `window.copied`. */
function spyOnCopies() {
  addEventListener("copy", ({ target }) => {
    window.copied = target.value;
  });
}

/** Runs in the page: a share sheet, which fails with `window.failure` if that is set. */
function addShareSheet() {
  window.sheets = [];
  navigator.share = async (shared) => {
    window.sheets.push(shared.text);
    if (window.failure) throw new DOMException("", window.failure);
  };
}

/** Presses a button, and returns the lines that it copies. */
async function copiedBy(page, name) {
  await page.evaluate(() => delete window.copied);
  await press(page, name);
  const text = await until(() => page.evaluate(() => window.copied));
  return text.replace(/[\u2068\u2069]/g, "").split("\n");
}

test("an end card's link is copied on plain HTTP, and leads a friend to the replay under a prefix", async () => {
  const via = await underPrefix(site.server, "/games/");
  site.defer(via.stop);
  const ada = await site.client({ name: "<i>Ada</i>" });
  const { session } = await ada.ask({ type: "create", game: "2048", mode: "classic", options: { board: LAST_MOVE } });
  const page = await site.visit(`#/join/${session}`, { via, prefix: "/games/", as: ada, init: spyOnCopies });
  await inStatus(page, "waiting");
  await page.keyboard.press("ArrowLeft");
  const [text, link] = await copiedBy(page, "Share");
  assert.equal(text, "I scored 16 in 2048 · Classic. Unranked.");
  assert.ok(link.startsWith(address(via, "r/", "/games/")), link);

  const friend = await site.visit("healthz", { ...PHONE, init: spyOnCopies });
  await friend.goto(link);
  await see(friend, /<i>Ada<\/i>.* scored 16 in 2048 · Classic/);
  for (const colorScheme of ["light", "dark"]) {
    await friend.emulateMedia({ colorScheme });
    assert.deepEqual((await new AxeBuilder({ page: friend }).setLegacyMode().analyze()).violations, []);
  }
  await friend.getByRole("link", { name: "Watch the replay" }).click();
  assert.deepEqual(await copiedBy(friend, "Share"), ["<i>Ada</i> scored 16 in 2048 · Classic. Unranked.", link]);
  await friend.goto(link);
  await friend.getByRole("link", { name: "Beat this" }).click();
  await inStatus(friend, "waiting");
});

test("the system's sheet is used where there is one, and a refused one falls back to a copy", async () => {
  const ada = await postScore(site.server, { name: "Ada" });
  const init = `(${spyOnCopies})(); (${addShareSheet})();`;
  const page = await site.visit(`#/replay/${ada.replay}`, { as: ada, locale: "zh-CN", init });
  const link = address(site.server, `r/${ada.replay}?lang=zh`);
  const lines = [`我在 2048 · 经典 中得了 ${ada.results[0].score} 分。你能超过吗？`, link];
  await press(page, "分享");
  await page.evaluate(() => Object.assign(window, { failure: "AbortError" }).failure);
  await press(page, "分享");
  assert.deepEqual(await page.evaluate(() => window.sheets), [lines.join("\n"), lines.join("\n")]);
  assert.equal(await page.evaluate(() => window.copied), undefined, "whoever closes the sheet wants no copy");
  await page.evaluate(() => Object.assign(window, { failure: "NotAllowedError" }).failure);
  assert.deepEqual(await copiedBy(page, "分享"), lines);
});

test("an invite's link opens the party or is pasted as its code, and a guest shares their place", async () => {
  const host = await site.host({ game: "2048", mode: "race", private: true }, { init: spyOnCopies });
  const [invite] = await copiedBy(host, "Copy link");
  const guest = await site.visit("", { init: spyOnCopies });
  await guest.locator(".code-box").fill(`Come to ${invite}!`);
  await guest.keyboard.press("Enter");
  await guest.locator(".lobby").waitFor();
  await guest.goto(invite);
  await guest.locator(".lobby").waitFor();
  assert.equal(guest.url(), host.url());

  await press(host, "Start");
  await inStatus(guest, "running");
  await press(host, "End round");
  await press(host.locator("dialog"), "End round");
  const [text, link] = await copiedBy(guest, "Share");
  assert.equal(text, "I scored 0 in 2048 · Race. Place 1 of 2.");
  const { player } = guest.received.find(({ type }) => type === "welcome");
  assert.ok(link.endsWith(`?player=${player.id}`), link);

  await press(host, "Podium");
  await guest.locator(".steps").waitFor();
  assert.deepEqual(await copiedBy(guest, "Share"), ["I took place 1 of 2 in a gridcade party.", address(site.server)]);
});

test("a daily result is a few lines that spoil nothing, and its link leads to the challenge", async () => {
  await postScore(site.server, { name: "Bo" }, 60, "daily");
  const ada = await site.client({ name: "Ada" });
  const { session, date } = await ada.ask({ type: "create", game: "2048", mode: "daily" });
  const page = await site.visit(`#/join/${session}`, { as: ada, init: `(${spyOnCopies})(); (${exposeSocket})();` });
  await inStatus(page, "waiting");
  for (let move = 0; !page.received.some(({ score }) => score > 0); move++) {
    const answers = page.received.length;
    await page.keyboard.press(["ArrowLeft", "ArrowDown", "ArrowRight", "ArrowUp"][move % 4]);
    await until(() => page.received.length > answers);
  }
  await page.evaluate(() => window.socket.send('{"type":"end"}'));
  await see(page, "2 of 2");
  const score = await page.locator(".final").textContent();
  const lines = await copiedBy(page, "Share");
  const link = lines.pop();
  assert.deepEqual(lines, [`gridcade 2048 · Daily · ${date}`, `🎯 ${score}`, "🟩🟩🟩⬜⬜ #2 of 2"]);

  const friend = await site.visit("healthz");
  await friend.goto(link);
  assert.deepEqual(await friend.getByRole("link").allTextContents(), ["Play today's challenge"]);
  await friend.getByRole("link").click();
  await inStatus(friend, "waiting");
});

test("the words of sharing have the same keys and blanks in both languages", () => {
  const blanks = (words) => Object.entries(words).map(([key, text]) => [key, new Set(text.match(/{\w+}/g))]);
  assert.deepEqual(blanks(zh), blanks(en));
});
