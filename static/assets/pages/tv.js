// The projector view: one session, or whichever public game is the most interesting. It has no controls.

import { wakeLock } from "../lib/awake.js";
import { every, fill, h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { wordmark } from "../lib/pixels.js";
import { errorText, message } from "../lib/ui.js";
import { Connection } from "../net/connection.js";
import { getSessions } from "../net/http.js";
import { invite } from "../party/invite.js";
import { showPanels } from "../session/panels.js";
import { Stage } from "../session/stage.js";

useStyles("css/party.css", "css/tv.css");

const POLL_MS = 2000;
const HEALTH_MS = 500;
/** How long a game may be still, as its results are read or its player thinks, before another is looked for. */
const PATIENCE_MS = { ended: 5000, running: 20_000 };
const CANDIDATES = 5;

/** @type {Page} */
export async function open(main, [, code], signal) {
  /** @type {ReturnType<typeof project> | undefined} */
  let showing;
  const stayAwake = wakeLock(signal);
  stayAwake(true);
  signal.addEventListener("abort", () => showing?.stop());
  if (code) {
    showing = project(main, code, (reason, cause) => {
      fill(main, message(errorText({ code: reason, message: cause }), ""));
    });
    return;
  }

  function idle() {
    showing?.stop();
    showing = undefined;
    if (main.querySelector(".message")) return;
    fill(main, message(t("tv.none"), t("tv.waiting"), invite({ projector: true })));
  }

  async function choose() {
    if (showing?.isLively()) return;
    const sessions = await getSessions(CANDIDATES).catch(() => null);
    if (signal.aborted) return;
    if (!sessions) {
      // The server is out of reach, so whatever is on the screen stays.
      if (!showing) idle();
      return;
    }
    const current = sessions.find(({ session }) => session === showing?.code);
    const anotherRunning = sessions.find((listing) => listing !== current && listing.status === "running");
    const next = anotherRunning ?? current ?? sessions[0];
    if (!next) return idle();
    if (next === current) return;
    showing?.stop();
    showing = project(main, next.session, idle);
  }
  every(POLL_MS, signal, choose);
  await choose();
}

/**
 * Shows a session in `main` until it ends or is stopped.
 * @param {HTMLElement} main
 * @param {string} code
 * @param {(reason: string, cause?: string) => void} ended
 */
function project(main, code, ended) {
  const showing = new AbortController();
  const stage = new Stage(showing.signal);
  const context = { session: stage.session, send() {}, projector: true };
  const drawPanel = showPanels(stage, context);
  let activeAt = performance.now();
  const connection = new Connection(
    { type: "watch", session: code },
    (message) => {
      if (message.type === "diff" || message.type === "over") activeAt = performance.now();
      stage.receive(message);
    },
    (reason, cause) => {
      stop();
      ended(reason, cause);
    },
  );
  function stop() {
    connection.close();
    showing.abort();
  }
  stage.onchange = () => {
    if (!stage.el.isConnected) fill(main, stage.el);
    refill(stage.controls, stage.session.party?.solo, () => [invite(context), h("div", "brand", wordmark())]);
    drawPanel();
  };
  every(HEALTH_MS, showing.signal, () => {
    refill(stage.health, connection.entered, () => !connection.entered && t("health.reconnecting"));
  });
  const isLively = () => {
    const { status, party } = stage.session;
    const patience = status === "running" || status === "countdown" ? PATIENCE_MS.running : PATIENCE_MS.ended;
    // A game that has just been made private is not for this screen.
    return !party?.private && performance.now() - activeAt < patience;
  };
  return { code, stop, isLively };
}
