// Waits for a while.

/** Wakes early if `signal` aborts. @type {(ms: number, signal?: AbortSignal) => Promise<unknown>} */
export const sleep = (ms, signal) =>
  new Promise((wake) => {
    setTimeout(wake, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", wake);
  });
