// A session as a player, a host or a spectator meets it: joins the socket, the stage and the controls.

import { wakeLock } from "../lib/awake.js";
import { gameInfo, isCrowd, isSolo, loadGame, modeInfo } from "../lib/catalog.js";
import { every, fill, h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { loaded } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { sound } from "../lib/sound.js";
import { me, recall } from "../lib/storage.js";
import { button, confirmThen, errorText, link, message as messagePage, say, toast, toolButton } from "../lib/ui.js";
import { Connection } from "../net/connection.js";
import { getBoard } from "../net/http.js";
import { pauseWhileAway } from "../session/away.js";
import { onKeys, onSwipes, pad } from "../session/input.js";
import { showPanels } from "../session/panels.js";
import { Stage } from "../session/stage.js";
import { benched, isHost, steeredSeat, underway } from "../session/state.js";
import { isVeiled, resumption } from "../session/veil.js";

/** A key that crosses the end of a round earns these, through no fault of the player's. */
const HARMLESS = ["not_running", "wrong_status", "not_seated"];

/** The session that is being watched because it had no seat to give. */
let fullSession = "";

/** Loaded only for what may be a party. @type {typeof import("../party/return.js") | undefined} */
let parties;

/** @type {Page} */
export async function open(main, path, signal) {
  const entry = entryFor(path);
  const mayBeParty = entry.type === "create" ? entry.private : entry.type !== "rematch";
  if (mayBeParty || recall("parties")) parties = await loaded(import("../party/return.js"));
  if (signal.aborted) return;
  await new Promise((entered) => new PlayPage(main, entry, signal, () => entered(undefined)));
}

/** The message that enters the session which a link names. @param {string[]} path @returns {Entry} */
function entryFor([verb, ...names]) {
  if (verb === "join" || verb === "watch") return { type: verb, session: decodeURIComponent(names[0] ?? "") };
  if (verb === "beat") return { type: "rematch", replay: names[0] ?? "" };
  const game = names[0]?.toLowerCase();
  const usual = gameInfo(game)?.modes.find((mode) => isSolo(mode) === (verb === "play"));
  const info = modeInfo(game, names[1]?.toLowerCase() || (usual?.mode ?? ""));
  if (!info) throw { code: "not_found" };
  loadGame(game);
  if (isCrowd(info)) return { type: "create", game, mode: info.mode, private: true, play: false };
  if (verb === "play" && !isSolo(info)) return { type: "match", game, mode: info.mode };
  return { type: "create", game, mode: info.mode, private: verb === "host", options: linkedOptions(game, info) };
}

/**
 * Those of the link's values that are options. The server reads them from text.
 * @type {(game: string, mode: Server.Mode) => Options}
 */
function linkedOptions(game, mode) {
  const names = [...(gameInfo(game)?.options ?? []), ...(mode.options ?? [])].map(({ name }) => name);
  const values = [...new URLSearchParams(location.hash.split("?")[1])];
  return Object.fromEntries(values.filter(([name]) => names.includes(name)));
}

class PlayPage {
  /** `start` or `resume` is on its way, so the next keys need not repeat it. */
  #starting = false;
  #lastStatus = "";
  /** The round has been seen in its lobby, and not yet in play. */
  #unplayed = false;
  /** The player has chosen to leave or to close the party. */
  #quitting = false;
  /** Why the server would not let the player in, if it said. */
  #refusal = "";
  /** The link in the address bar, as this page found or left it. */
  #address = location.hash;
  #over = new AbortController();
  /** @type {Part | undefined} */
  #dialog;

  /** @param {HTMLElement} main @param {Entry} entry @param {AbortSignal} leaving @param {() => void} entered */
  constructor(main, entry, leaving, entered) {
    const { signal } = this.#over;
    this.main = main;
    this.entered = entered;
    this.connection = this.#connect(entry);
    this.send = this.connection.send;
    this.stage = new Stage(signal, { send: this.send, rtt: this.connection.rtt });
    this.session = this.stage.session;
    this.context = {
      session: this.session,
      send: this.#command,
      ask: this.connection.ask,
      showPeople: () => this.#openDialog("inviteDialog"),
      leave: this.#leave,
    };
    this.drawPanel = showPanels(this.stage, this.context);
    this.mindAbsence = pauseWhileAway(this.session, this.send, () => this.#solo && this.stage.realtime, signal);
    this.stayAwake = wakeLock(signal);
    this.stage.onchange = () => this.#changed();
    this.stage.board.tabIndex = 0;

    onKeys(this.stage, this.#move, {
      " ": this.#togglePause,
      p: this.#togglePause,
      escape: this.#pause,
      r: this.#restart,
      b: () => say(this.stage.describe()),
    });
    onSwipes(this.stage.el, this.#move, (tapped) => {
      if (this.#solo && this.stage.realtime && tapped.closest(".view")) this.#togglePause();
    });
    every(250, signal, () => this.#drawHealth());
    addEventListener("language", () => this.#changed(), { signal });
    leaving.addEventListener("abort", () => this.#lookElsewhere());
  }

  /** Goes on with the connection that kept the player's place, if there is one. @param {Entry} entry */
  #connect(entry) {
    const kept = entry.type === "join" && parties?.takeBack(entry.session.trim().toUpperCase());
    if (!kept) return new Connection(entry, this.#receive, this.#end);
    kept.handOver(this.#receive, this.#end);
    if (kept.entered) kept.send({ type: "sync" });
    return kept;
  }

  /** Another page is opening. That is not leaving a party, nor an unfinished solo round, which Home offers again. */
  #lookElsewhere() {
    const { connection, session } = this;
    const isMember = this.#inside && !this.#over.signal.aborted;
    this.#over.abort();
    if (isMember && parties?.isKnown(connection.session)) {
      parties.keepPlace(connection, session);
    } else {
      if (isMember && this.#solo && !underway(session)) this.send({ type: "leave" });
      connection.close();
    }
    parties?.depart();
  }

  /** Sends what a control asks for, or says that it cannot. @type {Send} */
  #command = (message) => {
    if (this.connection.entered) this.send(message);
    else toast(t("unsent"));
  };

  #leave = async () => {
    const type = await parties?.askToLeave(this.session);
    if (!type) return;
    this.#quitting = this.connection.entered;
    this.#command({ type });
  };

  get #solo() {
    return !!this.session.party?.solo && this.session.seat !== null;
  }

  /** Whether time passes in the round, so that there is something to pause. */
  get #clocked() {
    return this.stage.realtime || this.session.remaining_ms != null;
  }

  /** Whether this is a member of the session, and not a spectator. */
  get #inside() {
    return this.connection.entry.type === "join";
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
    if (this.stage.keepsResult(reason)) return;
    if (this.#inside) parties?.noteEnding(this.connection.session, reason);
    if (this.#quitting) return location.replace("#/");
    // A reload found that its own solo round or quick match has expired: another is as good.
    if (reason === "no_such_session" && history.state?.afresh) return location.replace(history.state.afresh);
    if (reason === "session_full") {
      fullSession = this.connection.session;
      return location.replace(`#/watch/${encodeURIComponent(fullSession)}`);
    }
    const { hash } = location;
    const { ended } = await loaded(import("../session/ended.js"));
    if (hash !== location.hash) return;
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    fill(this.main, ended(reason, cause, this.connection.session));
    this.entered();
  };

  /** @param {Snapshot} snapshot */
  async #fetchBest({ game, mode, party, seat, ranked, status, date }) {
    this.stage.best = undefined;
    if (!party?.solo || seat === null || !ranked || date || status === "over") return;
    const board = await getBoard({ game, mode, around: me()?.id, limit: 1 }).catch(() => {});
    if (board && this.session.status !== "over") this.stage.best = board.scores[0]?.score ?? 0;
  }

  /** Puts the session's link in the address bar, so that a reload keeps the seat. */
  #keepAddress() {
    // Another link has been followed, and the router has yet to hear of it.
    if (location.hash !== this.#address) return;
    const { session } = this;
    const address = `#/${this.connection.entry.type}/${session.code}`;
    const disposable = this.#inside && (session.party?.solo || session.party?.matched);
    const opener = session.rematch ? `#/beat/${session.rematch.original}` : `#/play/${session.game}/${session.mode}`;
    const afresh = disposable ? opener : undefined;
    if (location.hash !== address || history.state?.afresh !== afresh) {
      history.replaceState({ ...history.state, afresh }, "", address);
      this.#address = location.hash;
    }
  }

  #changed() {
    const { session, stage } = this;
    this.#keepAddress();
    const steers = steeredSeat(session) !== null;
    stage.board.setAttribute("role", steers ? "application" : "group");
    stage.board.setAttribute("aria-label", t(steers ? "board.play" : "board"));
    if (!stage.el.isConnected) {
      fill(this.main, stage.el);
      stage.focus();
      this.entered();
      // Whoever follows a solo game's code expects to watch, and needs no excuse.
      if (fullSession && !this.#inside && !session.party?.solo) toast(t("ended.session_full"));
      fullSession = "";
      if (this.#inside) this.#arrive();
    }
    if (this.#inside) parties?.follow(session);
    if (session.status !== "countdown") this.#unplayed = session.status === "waiting";
    if (steers && this.#lastStatus === "countdown" && session.status === "running") sound("go");
    this.#lastStatus = session.status;
    this.connection.realtime = stage.realtime && session.seat !== null && session.status !== "over";
    this.stayAwake(session.status === "countdown" || session.status === "running");
    this.#drawControls();
    this.#drawHealth();
    this.drawPanel();
    this.#dialog?.update?.();
    this.mindAbsence();
  }

  async #arrive() {
    const { session } = this;
    const isNew = parties?.arrive(session);
    const { solo, matched, podium, founder } = session.party ?? {};
    // They sat out of the quick match by looking elsewhere.
    if (matched && benched(session)?.play === false) this.send({ type: "sit", play: true });
    const missedLobby = session.status !== "waiting" || podium;
    if (!isNew || !missedLobby || session.beat_ms || solo || matched || founder === me()?.id) return;
    const { greetLatecomer } = await loaded(import("../party/dialogs.js"));
    if (!this.#over.signal.aborted) this.#dialog = greetLatecomer(this.context);
  }

  #drawControls() {
    const { session, stage } = this;
    const host = isHost(this.context);
    const solo = this.#solo;
    const steers = steeredSeat(session) !== null;
    const paused = session.status === "paused";
    const pausable = host && this.#clocked;
    const hasFixedRules = session.date || session.rematch;
    const invite = () => this.#openDialog("inviteDialog");
    refill(stage.actions, [host, solo, pausable, paused, underway(session)], () => [
      pausable && this.#pauseButton(),
      host && !solo && toolButton("step", t("end"), this.#endRound, t("end.short")),
      solo && toolButton("again", t("restart"), this.#restart),
      solo && !hasFixedRules && toolButton("options", t("options"), () => this.#openDialog("optionsDialog")),
      // A daily challenge has no spectators.
      !session.date &&
        toolButton("invite", t(session.party?.solo ? "invite.short" : "invite"), invite, t("invite.short")),
      // A host has no room for it here, and finds it with the invite.
      this.#inside && !host && toolButton("leave", t("leave"), this.#leave),
    ]);
    const soloKeys = pausable ? "keys.pause" : "keys.restart";
    const outside = !this.#inside && !session.party?.solo && !session.party?.locked;
    const resting = this.#inside && benched(session)?.play === false;
    refill(stage.controls, [steers, solo, outside, resting, pausable], () => [
      steers && [pad(this.#move), h("p", "keys muted", t(solo ? soloKeys : "keys"))],
      outside && link(`#/join/${session.code}`, t("join.this"), "primary"),
      resting && button(t("sit"), () => this.#command({ type: "sit", play: true })),
    ]);
  }

  #pauseButton() {
    const paused = this.session.status === "paused";
    const el = toolButton(paused ? "play" : "pause", t(paused ? "resume" : "pause"), this.#togglePause);
    el.disabled = !underway(this.session);
    return el;
  }

  #drawHealth() {
    const { health, failures } = this.connection;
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
    const dialogs = await loaded(import("../party/dialogs.js"));
    // While the file loaded, the button may have been pressed twice, or the page left.
    if (this.#over.signal.aborted || document.querySelector("dialog[open]")) return;
    this.#dialog = dialogs[name](this.context);
  }

  /** @param {Dir} dir @param {boolean} [repeat] a held key, which must not start anything */
  #move = (dir, repeat = false) => {
    const { status, seat } = this.session;
    const { view, realtime, crowd } = this.stage;
    if (crowd) return this.#vote(dir);
    const startable = this.#solo && (status === "waiting" || status === "paused");
    const open = startable || status === "running" || (status === "countdown" && realtime);
    if (seat === null || !open) return false;
    if (!this.connection.entered || (repeat && (startable || realtime))) return true;
    // The board is hidden, so the key only asks for the countdown.
    if (isVeiled(this.session)) {
      if (!this.#starting) this.send(resumption(this.session));
      this.#starting = true;
      return true;
    }
    if (startable && !this.#starting) {
      const warning = view?.warning?.(dir);
      if (warning) {
        this.stage.notice(warning);
        return true;
      }
      this.send({ type: status === "waiting" ? "start" : "resume" });
      this.#starting = true;
    }
    if (view?.move) view.move(dir);
    else this.send({ type: "move", dir });
    this.stage.draw();
    return true;
  };

  /** Says whether it took the key. @param {Dir} dir */
  #vote(dir) {
    if (steeredSeat(this.session) === null || this.session.status !== "running") return false;
    if (this.connection.entered) this.stage.crowd?.vote(dir);
    return true;
  }

  #pause = () => {
    const moving = this.session.status === "running" || this.session.status === "countdown";
    if (isHost(this.context) && this.#clocked && moving) this.send({ type: "pause" });
  };

  #togglePause = () => {
    if (this.#solo && this.session.status === "waiting") this.send({ type: "start" });
    else if (isHost(this.context) && this.session.status === "paused") this.#command(resumption(this.session));
    else this.#pause();
  };

  #restart = () => {
    if (!this.#solo) return;
    const again = () => this.send({ type: "again" });
    if (!underway(this.session)) return again();
    this.#pause();
    const isFirstOfDay = this.session.date && this.session.ranked;
    confirmThen(t(isFirstOfDay ? "daily.restart" : "restart.ask"), t("restart"), again);
  };

  #endRound = () => {
    // The first countdown would be over before a question was answered, and nothing is lost by stopping it.
    if (this.#unplayed) this.#command({ type: "pause" });
    else confirmThen(t("end.ask"), t("end"), () => this.#command({ type: "end", round_only: true }));
  };
}
