// A series among bots, for everyone who watches or hosts it: its progress and ratings, beside replays.

import { roundTitle } from "../lib/catalog.js";
import { every, h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { button } from "../lib/ui.js";
import { leaveButton, peopleButton, projectorLink, sheet } from "../party/sheet.js";
import { exportLink } from "../party/standings.js";
import { isTournament } from "../session/panels.js";
import { isHost, updateSession } from "../session/state.js";
import { roundsDialog } from "./dialogs.js";
import { roundText, seriesButtons, seriesUnderWay } from "./progress.js";
import { Ratings, verdict } from "./ratings.js";
import { Reel } from "./reel.js";
import { word } from "./words.js";

const REDRAW_MS = 250;
/** A wait for an answer that is on its way is shorter than this. */
const NOTICEABLE_MS = 1000;

/**
 * Bots may play many rounds a second, under this screen. So the stage gets only the newest round, a few times a second.
 * @type {(stage: import("../session/stage.js").Stage, signal: AbortSignal) => void}
 */
function spareStage(stage, signal) {
  const { receive } = stage;
  /** @type {Incoming[]} */
  let held = [];
  function release() {
    for (const message of held.splice(0)) {
      if (message.type !== "diff" || !isTournament(stage.session)) receive(message);
    }
  }
  stage.receive = (message) => {
    if (message.type === "snapshot") held = [];
    held.push(message);
  };
  every(REDRAW_MS, signal, release);
  signal.addEventListener("abort", () => {
    stage.receive = receive;
    // When the page is closing, the stage must draw nothing more. The session goes on, in the bar that leads back.
    if (!stage.signal.aborted) release();
    else for (const message of held) updateSession(stage.session, message);
  });
}

/** Why no round is being played, if none is. @param {Session} session */
function holdUp(session) {
  const { status, next_ms, stored } = session;
  const series = seriesUnderWay(session);
  if (!series || status === "running") return "";
  if (series.status === "paused" || status === "paused") return word("paused");
  if (stored === false) return t("over.unstored");
  if (status === "countdown" || (next_ms ?? 0) > NOTICEABLE_MS) return word("wait.bot");
  return next_ms === undefined ? word("wait.players") : "";
}

/** @param {Session} session @param {Server.SeriesProgress} series */
function headingOf(session, series) {
  const { code = "", party } = session;
  const showsCode = !party?.hide_code && !party?.locked;
  return [
    h("p", "eyebrow", roundTitle(session), showsCode && ` · ${word("code", { code })}`),
    h("h1", "", series.status === "finished" ? word("played", { n: series.played }) : roundText(series)),
  ];
}

/** @param {Context} context */
function hostButtons(context) {
  if (seriesUnderWay(context.session)) return seriesButtons(context);
  return button(word("lobby"), () => context.send({ type: "again" }), "primary");
}

/** @type {(context: Context, stage: import("../session/stage.js").Stage) => Part} */
export function tournament(context, stage) {
  const { session, projector } = context;
  const removed = new AbortController();
  const ratings = new Ratings(context);
  const reel = new Reel(context);
  const heading = h("div");
  const note = h("p", { class: "verdict", role: "status" });
  const controls = h("div", "row");
  const bar = h("progress", { "aria-label": word("progress.label") });
  const extras = [
    button(word("list"), () => roundsDialog(context)),
    exportLink(context),
    isHost(context) && projectorLink(session),
    peopleButton(context),
    leaveButton(context),
  ];
  const page = sheet(context, "tournament", {
    heading,
    actions: [note, controls],
    body: [
      bar,
      h("div", "beside", reel.el, h("div", "card", ratings.el)),
      !projector && h("div", "row extras", extras),
    ],
  });
  let isRunning = false;

  /** Not before the screen is in place: one that is built too late is thrown away unseen. */
  function run() {
    isRunning = true;
    spareStage(stage, removed.signal);
    ratings.follow(removed.signal);
    reel.run(removed.signal);
  }

  reel.onchange = () => {
    ratings.inReplay = reel.players;
    ratings.draw();
  };
  ratings.onchange = () => {
    // The host has removed or renamed someone, and the replay must not go on showing that name.
    const isCurrent = (/** @type {Player} */ { id, name }) =>
      ratings.rows.some((row) => row.id === id && row.name === name);
    if (!reel.players.every(isCurrent)) reel.skip();
    update();
  };

  function update() {
    const series = session.party?.series;
    if (!series || removed.signal.aborted) return;
    if (!isRunning) run();
    const { hide_code, locked } = session.party ?? {};
    const noteText = holdUp(session) || verdict(ratings.rows);
    bar.max = series.rounds;
    bar.value = series.played;
    refill(heading, [series, hide_code, locked], () => headingOf(session, series));
    refill(note, noteText, () => noteText);
    refill(controls, series.status, () => isHost(context) && hostButtons(context));
    // A bot stands in for a host who is away, which is nothing to tell a room.
    if (!projector) page.update();
  }
  ratings.draw();
  return { el: page.el, update, beforeRemoval: () => removed.abort() };
}
