// Reloads the page when its files are out of date or missing. The address keeps the seat.

/** Two reloads are never closer than this, so that no fault can make a loop. */
const RELOAD_GAP_MS = 30_000;
const RETRY_MS = 2000;

function reload() {
  if (Date.now() - history.state?.reloaded < RELOAD_GAP_MS) return false;
  history.replaceState({ ...history.state, reloaded: Date.now() }, "");
  location.reload();
  return true;
}

/** @param {string} build the server's, which is in the path of each of its files */
export const reloadIfUpgraded = (build) => import.meta.url.includes(`/${build}/`) || reload();

/**
 * A script or stylesheet fails to load after an upgrade, or while the network is down, and a browser does not try it
 * again. So this reloads as soon as the server answers. It resolves to whether the first try did.
 * @param {unknown} error
 * @returns {Promise<boolean>}
 */
export async function reloadIfFileMissing(error) {
  if (!(error instanceof Event || /import|module/i.test(String(error)))) return false;
  const response = await fetch(location.pathname).catch(() => {});
  if (response?.ok) return reload();
  setTimeout(reloadIfFileMissing, RETRY_MS, error);
  return false;
}
