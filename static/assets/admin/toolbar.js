// The bar under a list: the actions for the ticked rows, and then what was done, with Undo.

import { fill, h } from "../lib/dom.js";
import { button, confirmed, errorText, nameText } from "../lib/ui.js";
import { ACTIONS, pathsFor, perform } from "./actions.js";
import { word } from "./words.js";

/** @typedef {import("./actions.js").Action} Action */

const NAMES_IN_QUESTION = 10;

/** @param {() => Promise<unknown>} reload */
export function toolbar(reload) {
  const outcome = h("div", { class: "row last-change", role: "status" });
  const offers = h("div", "row for-ticked");
  const el = h("fieldset", "toolbar card", outcome, offers);

  /** @type {(action: Action, paths: string[]) => Promise<void>} */
  async function run(action, paths) {
    el.disabled = true;
    const { done, errors } = await perform(action, paths);
    await reload();
    el.disabled = false;
    const opposite = ACTIONS.find(({ name }) => name === action.undo);
    fill(
      outcome,
      done.length > 0 && h("p", "", word("done", { action: word(`do.${action.name}`), n: done.length })),
      errors.length > 0 && h("p", "refusal", word("failed", { n: errors.length, cause: errorText(errors[0]) })),
      done.length > 0 && opposite && button(word("undo"), () => run(opposite, done)),
    );
    outcome.querySelector("button")?.focus();
  }

  /** @type {(action: Action, rows: Server.AdminRow[]) => Promise<void>} */
  async function choose(action, rows) {
    if (action.name === "erase" && !(await confirmed(erasingQuestion(rows), word("do.erase")))) return;
    await run(action, pathsFor(action, rows));
  }

  /** @param {Server.AdminRow[]} rows the ticked ones */
  function offer(rows) {
    fill(outcome);
    if (rows.length === 0) return fill(offers);
    const actions = ACTIONS.filter((action) => pathsFor(action, rows).length > 0);
    fill(
      offers,
      h("b", "", word("selected", { n: rows.length })),
      actions.map((action) => button(word(`do.${action.name}`), () => choose(action, rows), `do-${action.name}`)),
    );
  }

  return { el, offer };
}

/** @param {Server.AdminRow[]} rows */
function erasingQuestion(rows) {
  const players = [...new Map(rows.map(({ player }) => [player.id, player])).values()];
  const names = players.slice(0, NAMES_IN_QUESTION).map((player) => nameText(player, players));
  if (players.length > NAMES_IN_QUESTION) names.push("…");
  return word("erase.ask", { n: players.length, names: names.join(", ") });
}
