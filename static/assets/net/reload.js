// Reloads the page when its files are out of date or missing. The address keeps the seat.

/** Two reloads are never closer than this, so that no fault can make a loop. */
const RELOAD_GAP_MS = 30_000;
const RETRY_MS = 2000;

let retry = 0;

function reload() {
  const last = history.state?.reloaded ?? 0;
  if (Date.now() - last < RELOAD_GAP_MS) return;
  history.replaceState({ ...history.state, reloaded: Date.now() }, "");
  location.reload();
}

/** @param {string} build the server's, which is in the path of each of its files */
export function reloadIfUpgraded(build) {
  if (!import.meta.url.includes(`/${build}/`)) reload();
}

/** A file fails to load after an upgrade or while the network is down, and a browser does not try it again. */
export async function reloadWhenServerAnswers() {
  const response = await fetch(location.pathname).catch(() => {});
  clearTimeout(retry);
  if (response?.ok) reload();
  else retry = setTimeout(reloadWhenServerAnswers, RETRY_MS);
}
