// The four figures at the top of the operator's page, summed over the nodes.

import { h } from "../lib/dom.js";
import { language, number } from "../lib/i18n.js";
import { word } from "./words.js";

const CAUSES_SHOWN = 3;

/** @type {(title: string, figure: string, note: string, kind?: string) => HTMLElement} */
export const figure = (title, figure, note, kind = "") =>
  h("div", `card ${kind}`, h("small", "muted", title), h("b", "", figure), h("small", "muted", note));

/** @param {Server.AdminStatus} status */
export function figures(status) {
  /** @param {"sockets" | "sessions" | "store_backlog"} name */
  const sum = (name) => status.nodes.reduce((total, node) => total + node[name], 0);
  return [
    health(status),
    figure(word("connected"), number(sum("sockets")), word("sessions", { n: sum("sessions") })),
    figure(word("store"), size(status.store_bytes), word("backlog", { n: sum("store_backlog") })),
    refusals(status.nodes),
  ];
}

/** @param {Server.AdminStatus} status */
function health({ nodes, silent_nodes }) {
  const count = word("health.nodes", { n: nodes.length + silent_nodes.length });
  let trouble = "";
  if (silent_nodes.length > 0) trouble = word("health.silent", { nodes: silent_nodes.join(", ") });
  if (nodes.some((node) => node.store_failing)) trouble = word("health.store");
  return figure(word("health"), trouble || word("health.well"), count, trouble && "unwell");
}

/** @param {number} bytes */
function size(bytes) {
  const unit = bytes < 1e9 ? "megabyte" : "gigabyte";
  const amount = bytes < 1e9 ? bytes / 1e6 : bytes / 1e9;
  return amount.toLocaleString(language, { style: "unit", unit, maximumFractionDigits: 1 });
}

/** @param {Server.NodeHealth[]} nodes */
function refusals(nodes) {
  /** @type {Map<string, number>} */
  const byCause = new Map();
  let total = 0;
  for (const node of nodes) {
    for (const [cause, count] of Object.entries(node.refusals)) {
      byCause.set(cause, (byCause.get(cause) ?? 0) + count);
      total += count;
    }
  }
  const commonest = [...byCause].sort(([, a], [, b]) => b - a).slice(0, CAUSES_SHOWN);
  const note = commonest.map(([cause, count]) => `${cause.replaceAll("_", " ")} ${number(count)}`).join(", ");
  return figure(word("refusals"), number(total), note || word("refusals.none"));
}
