// Links for other people. Each is a page of the server's, since a chat's preview never sees what follows a #.

import { language } from "../lib/i18n.js";
import { withQuery } from "../net/http.js";

/**
 * @param {string} home the address at which others reach the page
 * @param {string} path
 * @param {import("../net/http.js").Query} query
 */
export function previewLink(home, path, query) {
  // A chat fetches the preview for itself, so only the link can say which language its people read.
  const lang = language !== "en" && language;
  return new URL(withQuery(path, { ...query, lang }), home).href;
}
