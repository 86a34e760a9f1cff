// The Report action on a leaderboard's row.

import { h } from "../lib/dom.js";
import { pixels } from "../lib/pixels.js";
import { button, dialog, errorText, nameText, toast } from "../lib/ui.js";
import { readAnswer } from "../net/http.js";
import { word } from "./words.js";

const FLAG = ["#......", "#######", "######.", "#######", "#......", "#......", "#......"];

/** What this person has reported, so that a second press is not a second report. @type {Set<string>} */
const sent = new Set();

/** @returns {import("../lib/table.js").Column<Server.Row>} */
export const reportColumn = () => ({
  title: word("report"),
  kind: "action report",
  cell: (row) => {
    const title = word("report.of", { name: nameText(row.player, []) });
    const el = button(pixels(FLAG, "icon"), () => askWhy(title, row), "square");
    el.title = title;
    el.setAttribute("aria-label", title);
    return el;
  },
});

/** @type {(title: string, row: Server.Row) => void} */
function askWhy(title, { player, replay }) {
  const reasons = ["name", "score"].map((reason) =>
    button(word(`report.${reason}`), async () => {
      el.close();
      toast(await send(`reports/${player.id}/${replay}?reason=${reason}`));
    }),
  );
  const el = dialog(title, h("div", "stack", reasons));
}

/** Returns what to tell the person. @param {string} path */
async function send(path) {
  try {
    if (!sent.has(path)) {
      const response = await fetch(path, { method: "POST" });
      if (!response.ok) await readAnswer(response);
      sent.add(path);
    }
    return word("report.sent");
  } catch (error) {
    return errorText(error);
  }
}
