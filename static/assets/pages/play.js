// A session as a player, a host or a spectator meets it: joins the socket, the stage and the controls.

import { wakeLock } from "../lib/awake.js";
import { gameInfo, isSolo, loadGame, modeInfo } from "../lib/catalog.js";
import { every, fill, h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { loaded } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { sound } from "../lib/sound.js";
import { me } from "../lib/storage.js";
import { button, confirmThen, errorText, iconButton, link, message as messagePage, say, toast } from "../lib/ui.js";
import { getBoard } from "../net/http.js";
import { Link } from "../net/link.js";
import { pauseWhileAway } from "../session/away.js";
import { onKeys, onSwipes, pad } from "../session/input.js";
import { showPanels } from "../session/panels.js";
import { benched, isHost, underway } from "../session/room.js";
import { Stage } from "../session/stage.js";

/** A key that crosses the end of a round earns these, through no fault of the player's. */
const HARMLESS = ["not_running", "wrong_status", "not_seated"];

/** @type {Page} */
export function open(main, path, signal) {
  return new Promise((entered) => new Visit(main, entryFor(path), signal, entered));
}

/** The message that enters the session which a link names. @param {string[]} path @returns {Outgoing} */
function entryFor([verb, ...names]) {
  if (verb === "join" || verb === "watch") return { type: verb, session: decodeURIComponent(names[0] ?? "") };
  const game = names[0]?.toLowerCase();
  const usual = gameInfo(game)?.modes.find((mode) => isSolo(mode) === (verb === "play"));
  const info = modeInfo(game, names[1]?.toLowerCase() || (usual?.mode ?? ""));
  if (!info) throw { code: "not_found" };
  loadGame(game);
  const type = verb === "play" && !isSolo(info) ? "match" : "create";
  return { type, game, mode: info.mode, private: verb === "host" };
}

class Visit {
  /** `start` or `resume` is on its way, so the next keys need not repeat it. */
  #starting = false;
  #status = "";
  /** Why the server would not let the visitor in, if it said. */
  #refusal = "";
  #over = new AbortController();
  /** @type {Part | undefined} */
  #dialog;

  /** @param {HTMLElement} main @param {Outgoing} entry @param {AbortSignal} leaving @param {() => void} entered */
  constructor(main, entry, leaving, entered) {
    const { signal } = this.#over;
    this.main = main;
    this.entered = entered;
    this.link = new Link(entry, this.#receive, this.#end);
    this.send = this.link.send;
    this.stage = new Stage(signal, { send: this.send, rtt: this.link.rtt });
    this.room = this.stage.room;
    this.table = { room: this.room, send: this.send };
    this.drawPanel = showPanels(this.stage, this.table);
    this.mindAbsence = pauseWhileAway(this.table, () => this.#solo && this.stage.realtime, signal);
    this.stayAwake = wakeLock(signal);
    this.stage.onchange = () => this.#changed();
    this.stage.board.tabIndex = 0;

    const toggle = () => this.#togglePause();
    const read = () => say(this.stage.view?.describe?.() ?? "");
    /** @type {(dir: Dir, repeat: boolean) => boolean} */
    const steer = (dir, repeat) => {
      const taken = this.#move(dir, repeat);
      // So that Space then pauses, and does not press whichever button was last used.
      if (taken) this.stage.focus();
      return taken;
    };
    onKeys(steer, { " ": toggle, p: toggle, escape: () => this.#pause(), r: this.#restart, b: read }, signal);
    onSwipes(
      this.stage.el,
      this.#move,
      (target) => this.#solo && this.stage.realtime && target.closest(".view") && toggle(),
    );
    every(250, signal, () => this.#drawHealth());
    addEventListener("language", () => this.#changed(), { signal });
    leaving.addEventListener("abort", () => {
      // An unfinished solo round is dropped, not left, so that the home page offers to continue it.
      if (this.#inside && !(this.#solo && underway(this.room))) this.send({ type: "leave" });
      this.link.close();
      this.#over.abort();
    });
  }

  get #solo() {
    return !!this.room.party?.solo && this.room.seat !== null;
  }

  get #inside() {
    return this.link.entry.type === "join";
  }

  /** @param {Incoming} message */
  #receive = (message) => {
    if (message.type === "error" && !this.stage.el.isConnected) this.#refusal = errorText(message);
    else if (message.type === "error" && !HARMLESS.includes(message.code)) toast(errorText(message));
    if (message.type !== "diff") this.#starting = false;
    this.stage.receive(message);
    if (message.type === "snapshot") this.#fetchBest(message);
  };

  /** @type {(reason: string, cause?: string) => Promise<void>} */
  #end = async (reason, cause = "") => {
    this.#over.abort();
    // A reload found that its own solo round or quick match has expired: another is as good.
    if (reason === "no_such_session" && history.state?.afresh) return location.replace(history.state.afresh);
    const { hash } = location;
    const { ended } = await loaded(import("../session/ended.js"));
    if (hash !== location.hash) return;
    this.#dialog?.el.closest("dialog")?.close();
    fill(this.main, ended(reason, cause, String(this.link.entry.session)));
    this.entered();
  };

  /** @param {Snapshot} snapshot */
  async #fetchBest({ game, mode, party, seat, ranked, status }) {
    this.stage.best = undefined;
    if (!party?.solo || seat === null || !ranked || status === "over") return;
    const board = await getBoard({ game, mode, around: me()?.id, limit: 1 }).catch(() => {});
    if (board && this.room.status !== "over") this.stage.best = board.scores[0]?.score ?? 0;
  }

  #changed() {
    const { room, stage } = this;
    const address = `#/${this.link.entry.type}/${room.session}`;
    const disposable = this.#inside && (room.party?.solo || room.party?.matched);
    const afresh = disposable ? `#/play/${room.game}/${room.mode}` : undefined;
    if (location.hash !== address || history.state?.afresh !== afresh) {
      history.replaceState({ ...history.state, afresh }, "", address);
    }
    stage.board.setAttribute("role", room.seat === null ? "group" : "application");
    stage.board.setAttribute("aria-label", t(room.seat === null ? "board" : "board.play"));
    if (!stage.el.isConnected) {
      fill(this.main, stage.el);
      stage.focus();
      this.entered();
    }
    if (room.seat !== null && this.#status === "countdown" && room.status === "running") sound("go");
    // Fetched ahead, so that the end of the round shows at once.
    if (room.status === "running") loaded(import(room.party?.solo ? "../session/finish.js" : "../party/results.js"));
    this.#status = room.status;
    this.link.realtime = stage.realtime && room.seat !== null && room.status !== "over";
    this.stayAwake(room.status === "countdown" || room.status === "running");
    this.#drawControls();
    this.#drawHealth();
    this.drawPanel();
    this.#dialog?.update?.();
    this.mindAbsence();
  }

  #drawControls() {
    const { room, stage } = this;
    const host = isHost(this.table);
    const [solo, seated, paused] = [this.#solo, room.seat !== null, room.status === "paused"];
    const pausable = host && (stage.realtime || room.remaining_ms != null);
    refill(stage.actions, [host, solo, pausable, paused], () => [
      pausable && iconButton(paused ? "play" : "pause", t(paused ? "resume" : "pause"), () => this.#togglePause()),
      host && iconButton(solo ? "again" : "step", t(solo ? "restart" : "end"), solo ? this.#restart : this.#endRound),
      solo && iconButton("options", t("options"), () => this.#openDialog("optionsDialog")),
      iconButton("invite", t(room.party?.solo ? "share" : "invite"), () => this.#openDialog("inviteDialog")),
    ]);
    const outside = !this.#inside && !room.party?.solo && !room.party?.locked;
    const resting = this.#inside && benched(room)?.play === false;
    refill(stage.controls, [seated, solo, outside, resting, pausable], () => [
      seated && [pad(this.#move), h("p", "keys muted", t(solo ? (pausable ? "keys.pause" : "keys.restart") : "keys"))],
      outside && link(`#/join/${room.session}`, t("join.this"), "primary"),
      resting && button(t("sit"), () => this.send({ type: "sit", play: true })),
    ]);
  }

  #drawHealth() {
    const { health, failures } = this.link;
    if (!this.stage.el.isConnected && (this.#refusal || failures > 1)) {
      const title = this.#refusal || t("error.offline");
      if (this.main.querySelector("h1")?.textContent !== title)
        fill(this.main, messagePage(title, t("retrying"), link("#/", t("home"))));
      this.entered();
    }
    this.stage.el.dataset.health = health;
    refill(this.stage.health, health, () => health !== "good" && [icon("signal"), t(`health.${health}`)]);
  }

  /** @param {"optionsDialog" | "inviteDialog"} name */
  async #openDialog(name) {
    if (this.#solo) this.#pause();
    this.#dialog = (await loaded(import("../party/dialogs.js")))[name](this.table);
  }

  /** @param {Dir} dir @param {boolean} [repeat] a held key, which must not start anything */
  #move = (dir, repeat = false) => {
    const { status, seat } = this.room;
    const { view, realtime } = this.stage;
    const startable = this.#solo && (status === "waiting" || status === "paused");
    const open = startable || status === "running" || (status === "countdown" && realtime);
    if (seat === null || !open) return false;
    if (!this.link.entered || (repeat && (startable || realtime))) return true;
    if (startable && !this.#starting) {
      this.send({ type: status === "waiting" ? "start" : "resume" });
      this.#starting = true;
    }
    if (view?.move) view.move(dir);
    else this.send({ type: "move", dir });
    this.stage.draw();
    return true;
  };

  #pause() {
    const clocked = this.stage.realtime || this.room.remaining_ms != null;
    const moving = this.room.status === "running" || this.room.status === "countdown";
    if (isHost(this.table) && clocked && moving) this.send({ type: "pause" });
  }

  #togglePause() {
    if (this.#solo && this.room.status === "waiting") this.send({ type: "start" });
    else if (isHost(this.table) && this.room.status === "paused") this.send({ type: "resume" });
    else this.#pause();
  }

  #restart = () => {
    if (!this.#solo) return;
    const again = () => this.send({ type: "again" });
    if (!underway(this.room)) return again();
    this.#pause();
    confirmThen(t("restart.ask"), t("restart"), again);
  };

  #endRound = () => confirmThen(t("end.ask"), t("end"), () => this.send({ type: "end" }));
}
