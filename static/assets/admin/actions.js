// What can be done to the rows of a list, and how each is undone.

import { change } from "./api.js";

/**
 * `path` is the route for a row, or nothing if the action does not apply to it.
 * @typedef {{name: string, method: string, undo?: string, path: (row: Server.AdminRow) => string | false | null}} Action
 */

/** @type {(row: Server.AdminRow, rest?: string) => string} */
const playerPath = (row, rest = "") => `players/${row.player.id}${rest}`;

/** @param {Server.AdminRow} row */
const scorePath = (row) => playerPath(row, `/scores/${row.score?.replay}`);

/** @type {Action[]} */
export const ACTIONS = [
  { name: "dismiss", method: "DELETE", path: (row) => row.reports && `reports/${row.player.id}/${row.reports.replay}` },
  {
    name: "reset",
    method: "DELETE",
    undo: "restore",
    path: (row) => !!row.named_at && !row.reset_name && playerPath(row, "/name"),
  },
  { name: "restore", method: "PUT", undo: "reset", path: (row) => !!row.reset_name && playerPath(row, "/name") },
  { name: "hide", method: "DELETE", undo: "show", path: (row) => row.score?.hidden === false && scorePath(row) },
  { name: "show", method: "PUT", undo: "hide", path: (row) => row.score?.hidden === true && scorePath(row) },
  { name: "bots", method: "PUT", undo: "people", path: (row) => !row.moved_to_bots && playerPath(row, "/bot") },
  { name: "people", method: "DELETE", undo: "bots", path: (row) => row.moved_to_bots && playerPath(row, "/bot") },
  { name: "bar", method: "PUT", undo: "unbar", path: (row) => !row.barred && playerPath(row, "/bar") },
  { name: "unbar", method: "DELETE", undo: "bar", path: (row) => row.barred && playerPath(row, "/bar") },
  { name: "erase", method: "DELETE", path: playerPath },
];

/** Each once, though a player may be in several rows. @type {(action: Action, rows: Server.AdminRow[]) => string[]} */
export function pathsFor(action, rows) {
  const paths = new Set();
  for (const row of rows) {
    const path = action.path(row);
    if (path) paths.add(path);
  }
  return [...paths];
}

/** One failure does not stop the rest. @param {Action} action @param {string[]} paths */
export async function perform(action, paths) {
  /** @type {{done: string[], errors: unknown[]}} */
  const outcome = { done: [], errors: [] };
  const attempts = paths.map(async (path) => {
    try {
      await change(action.method, path);
      outcome.done.push(path);
    } catch (error) {
      outcome.errors.push(error);
    }
  });
  await Promise.all(attempts);
  return outcome;
}
