// The buttons with which a player downloads their data, or erases it.

import { h } from "../lib/dom.js";
import { sleep } from "../lib/sleep.js";
import { recall } from "../lib/storage.js";
import { button, confirmed, errorText, toast } from "../lib/ui.js";
import { codeOf, get, readAnswer } from "../net/http.js";
import { becomePlayer, newIdentity } from "../net/identity.js";
import { word } from "./words.js";

/** The most that the server gives at once. */
const PAGE_ROWS = 1000;
const RETRY_MS = 1000;
const RETRIES = 10;

/** @param {Child} [more] goes after the buttons */
export function dataCard(more) {
  const download = button(word("download"), () => whileBusy(downloadData));
  const erase = button(word("erase"), askToErase);

  /** @param {(token: string) => Promise<void>} work */
  async function whileBusy(work) {
    download.disabled = true;
    erase.disabled = true;
    try {
      await work(recall("token") ?? "");
    } catch (error) {
      toast(errorText(error));
    }
    download.disabled = false;
    erase.disabled = false;
  }

  async function askToErase() {
    if (!(await confirmed(word("ask"), word("agree")))) return;
    erase.textContent = word("erasing");
    await whileBusy(eraseData);
    erase.textContent = word("erase");
  }

  const actions = h("div", "row", download, erase, more);
  return h("section", "card", h("h2", "", word("data")), h("p", "muted", word("about")), actions);
}

/** @param {string} token */
async function downloadData(token) {
  const { next: second, ...data } = await dataFrom(0, token);
  for (let next = second; next;) {
    const page = await dataFrom(next, token);
    data.games.push(...page.games);
    data.unfinished.push(...page.unfinished);
    next = page.next;
  }
  const file = new Blob([JSON.stringify(data, null, 2)], { type: "application/json" });
  const href = URL.createObjectURL(file);
  h("a", { href, download: "gridcade-data.json" }).click();
}

/**
 * A long history can use up the allowance for reads, so a refusal is waited out.
 * @type {(offset: number, token: string) => Promise<Server.OwnData>}
 */
async function dataFrom(offset, token) {
  for (let tries = 0; ; tries++) {
    try {
      return /** @type {Server.OwnData} */ (await get("me/data", { offset, limit: PAGE_ROWS }, token));
    } catch (error) {
      if (codeOf(error) !== "rate_limited" || tries === RETRIES) throw error;
      await sleep(RETRY_MS);
    }
  }
}

/** @param {string} token */
async function eraseData(token) {
  const response = await fetch("me", { method: "DELETE", headers: { Authorization: `Bearer ${token}` } });
  // This throws the refusal.
  if (!response.ok) await readAnswer(response);
  await becomePlayer(await identityAfter(token), "#/privacy/erased");
}

/** The token goes on as a new player, so the player's other devices follow. @param {string} token */
async function identityAfter(token) {
  try {
    const { player } = /** @type {Server.Me} */ (await get("me", { limit: 1 }, token));
    return { token, player };
  } catch {
    return newIdentity();
  }
}
