// The parties that this browser's player belongs to, kept so that there is a way back after the tab has closed.

import { me, recall, remember, storageKey } from "../lib/storage.js";

/**
 * What the way back needs to know of a party.
 * @typedef {object} Note
 * @property {string} code
 * @property {string} player whose party it is, since people share computers
 * @property {string} tab the one tab that may keep its connection open, or ""
 * @property {string} game
 * @property {string} mode
 * @property {boolean} matched
 * @property {boolean} founder the player opened it
 * @property {boolean} alone no other person is in it
 * @property {boolean} locked
 * @property {boolean} hideCode
 */

const MOST_KEPT = 5;

/** The same after a reload, and different in each tab. */
export const THIS_TAB = tabId();

function tabId() {
  const fresh = Math.random().toString(36).slice(2);
  try {
    sessionStorage[storageKey("tab")] ??= fresh;
    return String(sessionStorage[storageKey("tab")]);
  } catch {
    return fresh;
  }
}

/** @param {Session} session @returns {Note} */
export function noteOf({ code = "", game, mode, party, players, teams = [], waiting = 0 }) {
  const player = me()?.id ?? "";
  const seatedPeople = players.filter(({ left, opponent, team }) => !left && !opponent && !team);
  const people = [...seatedPeople, ...(party?.bench ?? [])];
  return {
    code,
    player,
    tab: THIS_TAB,
    game,
    mode,
    matched: !!party?.matched,
    founder: party?.founder === player,
    alone: people.every(({ id }) => id === player) && waiting === 0 && teams.every((heads) => heads === 0),
    locked: !!party?.locked,
    hideCode: !!party?.hide_code,
  };
}

/** The latest first. @returns {Note[]} */
export function notes() {
  /** @type {Note[]} */
  const all = JSON.parse(recall("parties") ?? "[]");
  return all.filter(({ player }) => player === me()?.id);
}

/** @param {string | undefined} code */
export const noteFor = (code) => notes().find((note) => note.code === code);

/** @param {Note} note */
export function keepNote(note) {
  const others = notes().filter(({ code }) => code !== note.code);
  remember("parties", JSON.stringify([note, ...others].slice(0, MOST_KEPT)));
}

/** @param {string} code */
export function forgetNote(code) {
  const others = notes().filter((note) => note.code !== code);
  remember("parties", others.length > 0 ? JSON.stringify(others) : null);
}
