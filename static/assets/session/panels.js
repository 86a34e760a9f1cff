// Chooses what covers the board, or stands beside it, at each moment of a round, and keeps it current.

import { every, fill, h } from "../lib/dom.js";
import { language, t } from "../lib/i18n.js";
import { loaded } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { button } from "../lib/ui.js";
import { benched, isHost, underway } from "./state.js";
import { resumption } from "./veil.js";
import { resetZoom } from "./zoom.js";

/** @typedef {import("./stage.js").Stage} Stage */

/**
 * The larger panels load when first needed.
 * @satisfies {Record<string, (context: Context, stage: Stage) => Part | Promise<Part>>}
 */
const PANELS = {
  none: () => ({ el: h("div") }),
  ready: (context) =>
    prompt(context, "start", t(matchMedia("(pointer: coarse)").matches ? "ready.swipe" : "ready.keys")),
  paused: (context) => prompt(context, "resume", t("paused")),
  benched: () => ({ el: h("p", "prompt", t("benched")) }),
  line: async (context) => (await loaded(import("../party/line.js"))).linePrompt(context),
  matching: async (context) => (await loaded(import("./countdown.js"))).matching(context),
  countdown: async (context) => (await loaded(import("./countdown.js"))).countdown(context),
  finish: async (context, stage) => (await loaded(import("./finish.js"))).finish(context, stage),
  lobby: async (context) => (await loaded(import("../party/lobby.js"))).lobby(context),
  results: async (context) => (await loaded(import("../party/results.js"))).results(context),
  tournament: async (context, stage) => (await loaded(import("../series/tournament.js"))).tournament(context, stage),
  podium: async (context) => (await loaded(import("../party/podium.js"))).podium(context),
};

/**
 * A series with no person seated. Rounds in real time can be watched, until the first gives ratings to show.
 * @param {Session} session
 */
export function isTournament({ party, players, options, status }) {
  const series = party?.series;
  if (!series || party.podium || (series.status === "finished" && status === "waiting")) return false;
  return (!!options.lockstep || series.played > 0) && players.every(isProgram);
}

/** @param {Player} player */
const isProgram = ({ bot, opponent }) => !!(bot || opponent);

/** @param {Session} session @returns {keyof typeof PANELS} */
function panelFor(session) {
  const { status, party } = session;
  if (isTournament(session)) return "tournament";
  if (status === "countdown" || status === "paused") return status;
  if (status === "running" && session.placeInLine) return "line";
  if (status === "running") return benched(session)?.play ? "benched" : "none";
  if (party?.podium) return "podium";
  if (status === "over") return party?.solo ? "finish" : "results";
  if (party?.solo) return "ready";
  return party?.matched ? "matching" : "lobby";
}

/**
 * Returns a function to call after each change of the session.
 * @type {(stage: Stage, context: Context) => () => Promise<void>}
 */
export function showPanels(stage, context) {
  const { session } = context;
  let shown = "";
  /** @type {Part | undefined} */
  let panel;
  every(100, stage.signal, () => panel?.el.matches(".timed") && panel.update?.());
  stage.signal.addEventListener("abort", () => panel?.beforeRemoval?.());
  return async () => {
    fetchAhead(session);
    // Invites listen for this, wherever they are on the page.
    dispatchEvent(new Event("sessionchange"));
    const name = panelFor(session);
    const round = name !== "tournament" && session.replay;
    const key = [name, session.code, round, isHost(context), language].join();
    if (key !== shown) {
      shown = key;
      panel?.beforeRemoval?.();
      const next = await PANELS[name](context, stage);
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

/** Loads the panels that may come next, so that they show at once. @param {Session} session */
function fetchAhead(session) {
  const solo = session.party?.solo;
  if (!solo || underway(session)) loaded(import("./countdown.js"));
  if (underway(session)) loaded(import(solo ? "./finish.js" : "../party/results.js"));
  // Once a tournament has begun, its flood of rounds would hold up the loading for seconds.
  const guests = session.players.filter(({ id }) => id !== session.party?.host);
  if (!session.party?.matched && guests.length && guests.every(isProgram)) loaded(import("../series/tournament.js"));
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

/**
 * A line beside the board, which leaves all of it in sight.
 * @type {(context: Context, type: "start" | "resume", text: string) => Part}
 */
function prompt(context, type, text) {
  if (!isHost(context)) return { el: h("p", "prompt", t(`await.${type}`)) };
  const send = () => context.send(type === "resume" ? resumption(context.session) : { type });
  const go = button([icon("play"), t(type)], send, "primary");
  return { el: h("div", "prompt", h("span", "", text), go) };
}
