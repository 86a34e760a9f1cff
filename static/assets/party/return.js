// The way back to a party from every other page. Only the tab that was last in a party keeps its connection open.

import { loadCatalog, roundTitle } from "../lib/catalog.js";
import { h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { iconButton, link } from "../lib/ui.js";
import { codeOf, get } from "../net/http.js";
import { underway } from "../session/state.js";
import { askHowToLeave } from "./leave.js";
import { forgetNote, keepNote, noteFor, noteOf, notes, THIS_TAB } from "./memory.js";
import { Place } from "./place.js";

export { noteEnding } from "./place.js";

useStyles("css/return.css");

/** @typedef {import("./memory.js").Note} Note */
/** @typedef {import("../net/connection.js").Connection} Connection */

/** @type {Map<string, Place>} */
const places = new Map();
const banner = h("aside", { class: "return", hidden: true });
/** Screen readers announce only a change to an element that was there before. */
const news = h("small", { role: "status" });
/** The code of the session whose own page is open, or "". */
let onScreen = "";

/** @param {string} code */
function placeIn(code) {
  const place = places.get(code) ?? new Place(code, draw);
  places.set(code, place);
  return place;
}

/** A session's page is opening. It gets the connection that this tab has kept, if any. @param {string} code */
export function takeBack(code) {
  onScreen = code;
  draw();
  return places.get(code)?.release();
}

/** The player is in this session, on its page. Returns whether it is their first time there. @param {Session} session */
export function arrive(session) {
  const note = noteOf(session);
  const isNew = !noteFor(note.code);
  const isParty = !session.party?.solo;
  for (const other of notes()) {
    if (other.code === note.code || other.tab !== THIS_TAB) continue;
    // Another game ends a quick match. Only another hosted party takes the tab from a hosted one.
    if (other.matched) placeIn(other.code).quit("leave");
    else if (isParty && !note.matched) keepNote({ ...other, tab: "" });
  }
  if (isParty) keepNote(note);
  onScreen = note.code;
  followNotes();
  return isNew;
}

/** Keeps the note of the party on screen current. @param {Session} session */
export function follow(session) {
  if (noteFor(session.code)?.tab === THIS_TAB) keepNote(noteOf(session));
}

/** @param {string} code */
export const isKnown = (code) => noteFor(code) !== undefined;

/** The player looks at another page. @param {Connection} connection @param {Session} session */
export function keepPlace(connection, session) {
  if (session.party) keepNote(noteOf(session));
  placeIn(connection.session).hold(connection, session);
}

/** Asks the player on the party's own page. @param {Session} session */
export const askToLeave = (session) => askHowToLeave(noteOf(session));

/** The session's page has closed. */
export function depart() {
  onScreen = "";
  draw();
}

/** On loading any page: takes up the place that this tab held before a reload, and forgets parties that are over. */
export async function resume() {
  await loadCatalog();
  for (const { code, tab, matched } of notes()) {
    if (location.hash.toUpperCase().includes(`/JOIN/${code}`)) onScreen = code;
    else if (tab === THIS_TAB && !matched) placeIn(code).connect();
    else forgetIfOver(code);
  }
  draw();
}

/** @param {string} code */
async function forgetIfOver(code) {
  try {
    await get(`sessions/${code}/standings`);
  } catch (error) {
    if (codeOf(error) === "no_such_session") forgetNote(code);
    draw();
  }
}

/** Lets go of a party that another tab has entered, or that was another player's, so that no reconnection takes it. */
function followNotes() {
  for (const place of places.values()) {
    if (noteFor(place.code)?.tab !== THIS_TAB && !place.isLeaving) place.hangUp();
  }
  draw();
}

/** The session as it is now, if this tab is connected to it. @param {Note} note */
function liveSession({ code }) {
  const place = places.get(code);
  return place?.connection?.entered ? place.session : undefined;
}

/** Home lists every party. Other pages have room for one, and the projector shows none of another tab's. */
function shownNotes() {
  const { page } = document.documentElement.dataset;
  const elsewhere = notes().filter(({ code }) => code !== onScreen);
  const held = elsewhere.filter(({ code }) => places.get(code)?.connection);
  if (page === "home") return [...held, ...elsewhere.filter((note) => !held.includes(note))];
  if (held.length > 0 || page === "tv" || page === "play") return held.slice(0, 1);
  return elsewhere.slice(0, 1);
}

/** @param {Session | undefined} session */
function newsOf(session) {
  if (!session) return "";
  if (session.status === "countdown") return t("party.countdown");
  return t(underway(session) ? "party.running" : "party.kept");
}

function draw() {
  const shown = shownNotes();
  const session = shown.length > 0 ? liveSession(shown[0]) : undefined;
  banner.hidden = shown.length === 0;
  banner.setAttribute("aria-label", t("party.yours"));
  banner.classList.toggle("urgent", !!session && underway(session));
  refill(banner, shown, () => shown.map(row));
  refill(news, newsOf(session), () => newsOf(session));
}

/** @param {Note} note @param {number} index */
function row(note, index) {
  const title = [roundTitle(note), !note.hideCode && !note.matched && ` · ${note.code}`];
  const back = link(`#/join/${note.code}`, [icon("play"), t(note.matched ? "match.back" : "party.back")]);
  const leave = iconButton("leave", t("leave"), async () => {
    // Only a connection knows who is there now.
    const how = await askHowToLeave({ ...note, alone: note.alone && !!liveSession(note) });
    if (!how) return;
    keepNote({ ...note, tab: THIS_TAB });
    placeIn(note.code).quit(how);
  });
  return h("div", "", h("p", "", h("b", "", title), index === 0 && news), back, leave);
}

document.body.prepend(banner);
for (const event of ["storage", "identity"]) addEventListener(event, followNotes);
for (const event of ["hashchange", "language"]) addEventListener(event, draw);
