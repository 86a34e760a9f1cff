// Reads a replay, or a part of it.

import { recall } from "../lib/storage.js";
import { get } from "./http.js";

/**
 * The token lets a player see a round that is not yet for others.
 * @type {(path: string, query?: import("./http.js").Query) => Promise<unknown>}
 */
export const getReplay = (path, query) => get(`replays/${path}`, query, recall("token") ?? undefined);
