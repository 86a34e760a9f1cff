// Waits on conditions. The limit only turns a hang into a failure.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_MS = 30_000;

/** Retries `check` until it stops throwing, and returns its result. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(25);
    }
  }
}

/** Waits until `read` gives something truthy, and returns it. */
export const until = (read) =>
  eventually(async () => {
    const value = await read();
    assert.ok(value, `never true: ${read}`);
    return value;
  });

/** Waits until `read` gives `expected`. */
export const becomes = (read, expected) => eventually(async () => assert.deepEqual(await read(), expected));
