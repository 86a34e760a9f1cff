// What the page knows of a session, apart from the game's own state.

import { me } from "../lib/storage.js";

/** @returns {Room} */
export const emptyRoom = () => ({
  game: "",
  mode: "",
  seat: null,
  status: "waiting",
  ranked: true,
  options: {},
  players: [],
  spectators: 0,
  stamp: 0,
});

const NO_TIMERS = { countdown_ms: undefined, remaining_ms: undefined, next_ms: undefined };
const NO_OUTCOME = { results: undefined, stored: undefined, replay: undefined };

/** Brings the room up to date with a message. @type {(room: Room, message: Incoming) => void} */
export function updateRoom(room, message) {
  // Timers count from the moment of arrival, so the device's calendar clock plays no part.
  const timed = { ...NO_TIMERS, stamp: performance.now() };
  if (message.type === "snapshot") Object.assign(room, timed, NO_OUTCOME, { seat: null }, message);
  else if (message.type === "status") Object.assign(room, timed, message);
  else if (message.type === "over") Object.assign(room, timed, message, { status: "over" });
  else if (["players", "party", "audience"].includes(message.type)) Object.assign(room, message);
  if (room.seat !== null && underway(room) && playerAt(room, room.seat)?.left) room.seat = null;
}

/** Whole seconds left on one of the room's timers. @type {(room: Room, timer: keyof Timers) => number | undefined} */
export function secondsLeft(room, timer) {
  const ms = room[timer];
  if (ms == null) return undefined;
  const ticking = timer !== "remaining_ms" || room.status === "running";
  const elapsed = ticking ? performance.now() - room.stamp : 0;
  return Math.max(0, Math.ceil((ms - elapsed) / 1000));
}

/** @type {(room: Room, seat: number) => Player | undefined} */
export const playerAt = (room, seat) => room.players.find((player) => player.seat === seat);

/** This player's place on the bench, if they have one. @param {Room} room */
export const benched = (room) => room.party?.bench.find((person) => person.id === me()?.id);

/** @param {Table} table */
export const isWatching = ({ projector }) => projector || location.hash.startsWith("#/watch");

/** Someone who watches their own session from a second tab is not its host there. @param {Table} table */
export const isHost = (table) => !isWatching(table) && table.room.party?.host === me()?.id;

/** @param {Room} room */
export const underway = (room) => room.status !== "waiting" && room.status !== "over";
