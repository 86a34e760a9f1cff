// What the page knows of a session, apart from the game's own state.

import { me } from "../lib/storage.js";

/** @returns {Session} */
export const emptySession = () => ({
  game: "",
  mode: "",
  seat: null,
  status: "waiting",
  ranked: true,
  options: {},
  players: [],
  spectators: 0,
  stamp: 0,
  placeOf: new Map(),
});

const NO_TIMERS = { countdown_ms: undefined, remaining_ms: undefined, next_ms: undefined, next_pause_ms: undefined };
const NO_OUTCOME = { results: undefined, stored: undefined, replay: undefined, time_up: undefined };
const NO_SEAT = { seat: null, team: undefined, beat_ms: undefined };
const NO_HEADS = { teams: undefined, waiting: undefined };
const NO_RANKING = { unranked: undefined, pauses_left: undefined, rematch: undefined };

/** Brings the session up to date with a message. @type {(session: Session, message: Incoming) => void} */
export function updateSession(session, message) {
  // Timers count from the moment of arrival, so the device's calendar clock plays no part.
  const timed = { ...NO_TIMERS, stamp: performance.now() };
  if (message.type === "snapshot")
    Object.assign(session, timed, NO_OUTCOME, NO_RANKING, NO_SEAT, NO_HEADS, { code: message.session }, message);
  else if (message.type === "status") Object.assign(session, timed, message);
  else if (message.type === "over") Object.assign(session, timed, message, { status: "over" });
  else if (message.type === "audience") Object.assign(session, NO_HEADS, message);
  else if (["players", "party"].includes(message.type)) Object.assign(session, message);
  else if (message.type === "line") session.placeInLine = message.place;
  // The server tells a place only when it changes, so it outlasts a snapshot.
  if (steeredSeat(session) !== null || benched(session)) session.placeInLine = undefined;
  updatePlaces(session, message);
  if (session.seat !== null && underway(session) && playerAt(session, session.seat)?.left) session.seat = null;
}

/** A snapshot has every place, and other messages those that changed. @type {typeof updateSession} */
export function updatePlaces(session, message) {
  if (message.type === "snapshot") session.placeOf.clear();
  if (!("places" in message)) return;
  for (const [seat, place] of message.places ?? []) session.placeOf.set(seat, place);
}

/** Whole seconds left on a timer. @type {(session: Session, timer: keyof Timers) => number | undefined} */
export function secondsLeft(session, timer) {
  const ms = session[timer];
  if (ms == null) return undefined;
  const ticking = timer !== "remaining_ms" || session.status === "running";
  const elapsed = ticking ? performance.now() - session.stamp : 0;
  return Math.max(0, Math.ceil((ms - elapsed) / 1000));
}

/** @type {(session: Session, seat: number) => Player | undefined} */
export const playerAt = (session, seat) => session.players.find((player) => player.seat === seat);

/** The viewer's own seat, or the one that they vote for. @param {Session} session */
export const steeredSeat = ({ seat, team }) => seat ?? team ?? null;

/** The seat that the screen is about: the viewer's own, or the one that a replay follows. @param {Session} session */
export function followedSeat(session) {
  const { players, following } = session;
  return steeredSeat(session) ?? players.find(({ id, removed }) => id === following && !removed)?.seat ?? null;
}

/** This player's place on the bench, if they have one. @param {Session} session */
export const benched = (session) => session.party?.bench.find((person) => person.id === me()?.id);

/** @param {Context} context */
export const isWatching = ({ projector }) => projector || location.hash.startsWith("#/watch");

/** Someone who watches their own session from a second tab is not its host there. @param {Context} context */
export const isHost = (context) => !isWatching(context) && context.session.party?.host === me()?.id;

/** @param {Session} session */
export const underway = (session) => session.status !== "waiting" && session.status !== "over";
