// Chooses what covers the board, or stands beside it, at each moment of a round, and keeps it current.

import { every, fill, h } from "../lib/dom.js";
import { language, t } from "../lib/i18n.js";
import { loaded } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { button } from "../lib/ui.js";
import { benched, isHost, underway } from "./room.js";
import { resetZoom } from "./zoom.js";

/** @typedef {import("./stage.js").Stage} Stage */

/**
 * The larger panels load when first needed.
 * @satisfies {Record<string, (table: Table, stage: Stage) => Part | Promise<Part>>}
 */
const PANELS = {
  none: () => ({ el: h("div") }),
  ready: (table) => prompt(table, "start", t(matchMedia("(pointer: coarse)").matches ? "ready.swipe" : "ready.keys")),
  paused: (table) => prompt(table, "resume", t("paused")),
  benched: () => ({ el: h("p", "prompt", t("benched")) }),
  matching: async (table) => (await loaded(import("./countdown.js"))).matching(table),
  countdown: async (table) => (await loaded(import("./countdown.js"))).countdown(table),
  finish: async (table, stage) => (await loaded(import("./finish.js"))).finish(table, stage),
  lobby: async (table) => (await loaded(import("../party/lobby.js"))).lobby(table),
  results: async (table) => (await loaded(import("../party/results.js"))).results(table),
  podium: async (table) => (await loaded(import("../party/results.js"))).podium(table),
};

/** @param {Room} room @returns {keyof typeof PANELS} */
function panelFor(room) {
  const { status, party } = room;
  if (status === "countdown" || status === "paused") return status;
  if (status === "running") return benched(room)?.play ? "benched" : "none";
  if (party?.podium) return "podium";
  if (status === "over") return party?.solo ? "finish" : "results";
  if (party?.solo) return "ready";
  return party?.matched ? "matching" : "lobby";
}

/**
 * Returns a function to call after each change of the room.
 * @type {(stage: Stage, table: Table) => () => Promise<void>}
 */
export function showPanels(stage, table) {
  const { room } = table;
  let shown = "";
  /** @type {Part | undefined} */
  let panel;
  every(100, stage.signal, () => panel?.el.matches(".timed") && panel.update?.());
  return async () => {
    fetchAhead(room);
    const name = panelFor(room);
    const key = [name, room.session, room.replay, isHost(table), language].join();
    if (key !== shown) {
      shown = key;
      const next = await PANELS[name](table, stage);
      if (key !== shown) return;
      const hadFocus = panel?.el.contains(document.activeElement);
      panel = next;
      stage.el.dataset.panel = name;
      place(stage, panel.el);
      if (hadFocus) stage.focus();
    }
    panel?.update?.();
  };
}

/** Loads the panels that may come next, so that they show at once. @param {Room} room */
function fetchAhead(room) {
  const solo = room.party?.solo;
  if (!solo || underway(room)) loaded(import("./countdown.js"));
  if (underway(room)) loaded(import(solo ? "./finish.js" : "../party/results.js"));
}

/** @type {(stage: Stage, panel: HTMLElement) => Promise<void>} */
async function place(stage, panel) {
  const isPrompt = panel.matches(".prompt");
  const isSheet = panel.matches(".sheet");
  fill(stage.prompt, isPrompt && panel);
  fill(stage.overlay, !isPrompt && panel);
  // A sheet can be zoomed, and the board that follows it cannot.
  if (stage.el.matches(".covered") && !isSheet) resetZoom();
  stage.el.classList.toggle("covered", isSheet);
  // A panel that is still fading in must not take a tap that was meant for the game.
  panel.classList.add("arriving");
  await Promise.allSettled(panel.getAnimations().map(({ finished }) => finished));
  panel.classList.remove("arriving");
}

/** A line beside the board, which leaves all of it in sight. @type {(table: Table, type: "start" | "resume", text: string) => Part} */
function prompt(table, type, text) {
  if (!isHost(table)) return { el: h("p", "prompt", t(`await.${type}`)) };
  const go = button([icon("play"), t(type)], () => table.send({ type }), "primary");
  return { el: h("div", "prompt", h("span", "", text), go) };
}
