// Loads the modules and stylesheets that only some screens need.
//
// No module may have a top-level `await`: when two `import()`s meet one, Safari hands the second a module that has not
// run yet (WebKit bug 242740). So a module only asks for its stylesheets, and whoever imports it waits for them.

export class LoadFailure extends Error {}

/** @type {Map<string, Promise<unknown>>} */
const sheets = new Map();

/** Starts to load stylesheets, each once. @param {string[]} paths from assets/ */
export function useStyles(...paths) {
  for (const path of paths) {
    if (!sheets.has(path)) sheets.set(path, addSheet(path));
  }
}

/** @param {string} path */
function addSheet(path) {
  const sheet = document.createElement("link");
  sheet.rel = "stylesheet";
  sheet.href = new URL(`../${path}`, import.meta.url).href;
  document.head.append(sheet);
  return new Promise((resolve, reject) => {
    sheet.onload = resolve;
    sheet.onerror = reject;
  });
}

/**
 * Goes around every dynamic import. Gives the module once its stylesheets are in. On a failure, boot.js offers a retry.
 * @template Module
 * @param {Promise<Module>} importing
 */
export async function loaded(importing) {
  try {
    const module = await importing;
    await Promise.all(sheets.values());
    return module;
  } catch (error) {
    dispatchEvent(new Event("loadfailure"));
    throw new LoadFailure(`a file did not load: ${error}`);
  }
}
