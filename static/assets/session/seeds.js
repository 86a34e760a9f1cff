// The seeds that were typed in this browser. The server never shows a seed, since it tells what comes next.

import { recall, remember } from "../lib/storage.js";

const MOST_KEPT = 100;

/** The newest is last. @returns {{session: string, seed: string}[]} */
const kept = () => JSON.parse(recall("seeds") ?? "[]");

/** @param {string | undefined} session */
export const seedOf = (session) => kept().find((entry) => entry.session === session)?.seed;

/** A session's options as they were typed. @type {(options: Options, session: string | undefined) => Options} */
export const withSeed = (options, session) => ({ ...options, seed: seedOf(session) });

/** With no `seed`, forgets the session's. @type {(session: string | undefined, seed: unknown) => void} */
export function keepSeed(session, seed) {
  const others = kept().filter((entry) => entry.session !== session);
  const entries = seed === undefined ? others : [...others, { session, seed }];
  remember("seeds", JSON.stringify(entries.slice(-MOST_KEPT)));
}
