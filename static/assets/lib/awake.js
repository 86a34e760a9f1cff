// Keeps the screen on, where the browser offers a wake lock.

/** Returns a switch, which works until `signal` aborts. @type {(signal: AbortSignal) => (on: boolean) => void} */
export function wakeLock(signal) {
  let on = false;
  let asking = false;
  /** @type {WakeLockSentinel | undefined} */
  let lock;
  const wanted = () => on && !document.hidden && !signal.aborted;

  async function update() {
    const held = lock && !lock.released;
    if (wanted() && !held && !asking) {
      asking = true;
      lock = await navigator.wakeLock?.request("screen").catch(() => undefined);
      asking = false;
    }
    if (!wanted()) lock?.release();
  }

  // A hidden tab loses its lock, and Safari may refuse one until a tap.
  for (const event of ["visibilitychange", "pointerup"]) document.addEventListener(event, update, { signal });
  signal.addEventListener("abort", update);
  return (value) => {
    on = value;
    update();
  };
}
