// Which session the TV shows.

import assert from "node:assert/strict";
import { test } from "node:test";
import { choose } from "../../static/assets/tv/choose.js";

const listing = (session, people, more) => ({
  session,
  players: Array.from({ length: people }, () => ({ connected: true })),
  status: "running",
  active: true,
  ...more,
});
const showing = (code, more) => ({ code, isOver: false, shownMs: 5000, stillMs: 0, ...more });

const arena = listing("arena", 16);
const solo = listing("solo", 1);
const idle = listing("idle", 1, { active: false });
const lobby = listing("lobby", 3, { status: "waiting", active: false, open: true });
const ended = listing("ended", 1, { status: "over" });

test("games that are left open are never chosen", () => {
  const ready = listing("ready", 1, { status: "waiting", active: false, open: false });
  assert.equal(choose([idle, ready, ended]), undefined);
  assert.equal(choose([solo, idle], showing("idle", { stillMs: 11_000 })), "solo");
});

test("a quick series stays on although it is listed between two rounds", () => {
  assert.equal(choose([ended], showing("ended", { inSeries: true })), "ended");
  assert.equal(choose([ended], showing("ended")), undefined);
});

test("a player may think for a while, unless someone else is playing", () => {
  assert.equal(choose([lobby, idle], showing("idle", { stillMs: 11_000 })), "idle");
  assert.equal(choose([lobby, idle], showing("idle", { stillMs: 30_000 })), "lobby");
  assert.equal(choose([idle], showing("idle", { stillMs: 30_000 })), undefined);
});

test("a larger game takes over soon, and an equal one does not flicker", () => {
  assert.equal(choose([arena, solo], showing("solo")), "arena");
  const other = listing("other", 1);
  assert.equal(choose([other, solo], showing("solo")), "solo");
  assert.equal(choose([other, solo], showing("solo", { shownMs: 31_000 })), "other");
});

test("a result stays long enough to read, and then gives way to a lobby", () => {
  assert.equal(choose([arena], showing("ended", { isOver: true, stillMs: 1000 })), "ended");
  assert.equal(choose([ended, lobby], showing("ended", { isOver: true, stillMs: 7000 })), "lobby");
});

test("a quick match is kept between its rounds, and a game that went private is dropped", () => {
  const match = listing("match", 2, { status: "over", active: false, open: true, matched: true });
  assert.equal(choose([match], showing("match", { isOver: true, stillMs: 7000 })), "match");
  assert.equal(choose([], showing("arena")), undefined);
});
