// Starts the page: draws the top bar and opens the page that the address names.

import { loadCatalog } from "./lib/catalog.js";
import { fill, h, need, takeFocus } from "./lib/dom.js";
import { language, languageName, languages, setLanguage, t } from "./lib/i18n.js";
import { LoadFailure, loaded } from "./lib/load.js";
import { icon, wordmark } from "./lib/pixels.js";
import { isMuted, setMuted } from "./lib/sound.js";
import { me, recall, storageKey } from "./lib/storage.js";
import { button, errorText, iconButton, link, message } from "./lib/ui.js";
import { recoverIdentity, saveCookie } from "./net/cookie.js";
import { codeOf } from "./net/http.js";
import { reloadWhenServerAnswers } from "./net/reload.js";

/** The first word of a link, and the file in pages/ that serves it. */
const PAGES = new Map([
  ["", "home"],
  ["play", "play"],
  ["beat", "play"],
  ["host", "play"],
  ["join", "play"],
  ["watch", "play"],
  ["tv", "tv"],
  ["replay", "replay"],
  ["scores", "scores"],
  ["player", "player"],
  ["identity", "identity"],
  ["admin", "admin"],
  ["privacy", "privacy"],
]);

const main = need("main");
let visit = new AbortController();
let languageReady = Promise.resolve();
/** Loaded only in a frame, or for a link with `?embed`. @type {typeof import("./embed/embed.js") | undefined} */
let embed;

/** The words of a link: `#/Join/K7QM2X?a=b` is "join" and "K7QM2X". @param {string} hash */
function pathOf(hash) {
  const [verb, ...rest] = hash.replace(/^#\/?/, "").split("?")[0].split("/");
  return [verb.toLowerCase(), ...rest];
}

/** @param {string} hash */
const pageAt = (hash) => PAGES.get(pathOf(hash)[0]);

async function route() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const path = pathOf(location.hash);
  const name = embed?.refuses(location.hash) ? "framed" : pageAt(location.hash);
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  document.documentElement.dataset.page = name ?? "";
  main.replaceChildren();
  main.setAttribute("aria-busy", "true");
  try {
    const loading = name && loaded(import(`./pages/${name}.js`));
    const [page] = await Promise.all([loading, loadCatalog(), recoverIdentity(), languageReady]);
    if (signal.aborted) return;
    takeFocus(main);
    if (recall("token")) keepNameFresh(name ?? "", signal);
    if (page) await page.open(main, path, signal);
    else fill(main, message(t("error.not_found"), "", link("#/", t("home"), "primary")));
  } catch (error) {
    await Promise.allSettled([languageReady]);
    // boot.js reports a file that did not load.
    if (!signal.aborted && !(error instanceof LoadFailure)) showError(error);
  }
  if (!signal.aborted) main.removeAttribute("aria-busy");
}

/** @param {unknown} error */
function showError(error) {
  const retry = codeOf(error) !== "sealed" && button(t("retry"), () => location.reload(), "primary");
  fill(main, message(errorText(error), "", retry, link("#/", t("home"))));
}

/** @param {string} code */
async function changeLanguage(code) {
  languageReady = setLanguage(code);
  await languageReady;
  dispatchEvent(new Event("language"));
  // A session redraws itself in place, since opening it again would give up the seat.
  if (document.documentElement.dataset.page !== "play") await route();
}

/** Shows the way back to a party that the player was in before this page loaded. */
async function resumeParties() {
  if (!recall("parties")) return;
  await languageReady;
  const parties = await loaded(import("./party/return.js"));
  await parties.resume();
}

/** @type {(page: string, signal: AbortSignal) => Promise<void>} */
async function keepNameFresh(page, signal) {
  const names = await loaded(import("./net/name.js"));
  names.watchName(page, signal);
}

/** Another tab has renamed the player, or handed the browser to another one. @param {StorageEvent} change */
function followOtherTab({ key, oldValue, newValue }) {
  if (key === storageKey("name")) languageReady.then(drawBar);
  if (key === storageKey("id") && oldValue && newValue && document.documentElement.dataset.page !== "tv") {
    history.replaceState(null, "", "#/");
    location.reload();
  }
}

function drawBar() {
  if (embed?.isBare) return embed.drawWayBack();
  const options = languages.map((code) =>
    h("option", { value: code, selected: code === language }, languageName(code)),
  );
  const picker = h("select", { id: "language", "aria-label": t("language") }, options);
  picker.onchange = () => changeLanguage(picker.value);
  const sound = iconButton(isMuted() ? "muted" : "sound", t("sound"), () => {
    setMuted(!isMuted());
    drawBar();
  });
  sound.id = "sound";
  sound.setAttribute("aria-pressed", String(!isMuted()));
  /** @type {(href: string, picture: string, label: string) => HTMLElement} */
  const tab = (href, picture, label) => h("a", { href, class: "tab" }, icon(picture), h("bdi", "", label));
  fill(
    need(".bar"),
    h("a", { href: "#/", class: "brand", "aria-label": `gridcade: ${t("home")}` }, wordmark()),
    h("nav", "", tab("#/scores", "cup", t("scores")), tab("#/player", "person", me()?.name ?? t("you"))),
    h("span", "tab language", icon("globe"), picker),
    sound,
  );
}

async function start() {
  // This tells boot.js that the scripts have loaded.
  document.documentElement.dataset.page = "";
  addEventListener("loadfailure", reloadWhenServerAnswers);
  if (window !== top || /embed/i.test(location.search)) {
    embed = await loaded(import("./embed/embed.js"));
    await embed.prepare(pageAt);
  }
  languageReady = setLanguage();
  addEventListener("hashchange", route);
  addEventListener("language", drawBar);
  addEventListener("identity", () => languageReady.then(drawBar));
  addEventListener("identity", saveCookie);
  addEventListener("storage", followOtherTab);
  if (recall("token")) saveCookie();
  languageReady.then(drawBar);
  route();
  resumeParties();
}

start();
