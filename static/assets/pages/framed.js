// Stands in for a page that must not open inside another site.

import { fill } from "../lib/dom.js";
import { link, message } from "../lib/ui.js";
import { word } from "../sharing/words.js";

/** @type {Page} */
export async function open(main) {
  // Any link to such a page opens in a new tab.
  const way = link(location.hash, word("frame.open"), "primary");
  fill(main, message(word("frame.refused"), word("frame.refused.about"), way));
}
