// What the TV shows while nobody plays: the leaderboards and the day's best replays, in turn.

import { roundTitle } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { sleep } from "../lib/sleep.js";
import { table } from "../lib/table.js";
import { message, nameTag, setTitle } from "../lib/ui.js";
import { get } from "../net/http.js";
import { invite } from "../party/invite.js";
import { screenReplay } from "../session/screening.js";
import { corner } from "./live.js";

const BOARDS_MS = 10_000;
const RESULT_MS = 6000;
/** A longer round is shown from this long before its end. */
const REPLAY_MS = 40_000;
const REPLAY_SPEED = 2;
const BOARDS_SHOWN = 4;
const ROWS = 5;

export class Interval {
  #stopped = new AbortController();

  /** @param {HTMLElement} main */
  constructor(main) {
    this.main = main;
    this.#run();
  }

  stop() {
    this.#stopped.abort();
  }

  async #run() {
    const { signal } = this.#stopped;
    for (let turn = 0; !signal.aborted; turn++) {
      const [today, allTime] = await Promise.all([boardsOf("day"), boardsOf("all")]);
      if (signal.aborted) return;
      fill(this.main, boardsScreen([...today, ...allTime], turn));
      await sleep(BOARDS_MS);
      // Each board's winner has a turn before any runner-up.
      const replays = today.flatMap(({ scores }) => scores.slice(0, 3)).sort((a, b) => a.rank - b.rank);
      if (replays.length && !signal.aborted) await this.#replay(replays[turn % replays.length]);
    }
  }

  /** Plays a round to its result. One that cannot be had is skipped. @param {Server.Row} row */
  async #replay(row) {
    const shown = new AbortController();
    this.#stopped.signal.addEventListener("abort", () => shown.abort(), { signal: shown.signal });
    const how = {
      speed: REPLAY_SPEED,
      longestMs: REPLAY_MS,
      following: row.player.id,
      caption: `${t("replay")} · ${t("tv.best")}`,
      corner: corner({ projector: true }),
    };
    await screenReplay(this.main, row.replay, shown.signal, how).then(
      () => sleep(RESULT_MS),
      () => {},
    );
    shown.abort();
  }
}

/** The boards that have a score. The TV's own polling reports a server that is away. @param {Server.Period} period */
async function boardsOf(period) {
  const answer = /** @type {Server.Boards | null} */ (await get("scores", { period, limit: ROWS }).catch(() => null));
  return answer?.boards.filter(({ scores }) => scores.length > 0) ?? [];
}

/** Each turn shows the next few boards. @type {(boards: Server.BoardPage[], turn: number) => HTMLElement} */
function boardsScreen(boards, turn) {
  if (!boards.length) return message(t("tv.none"), t("tv.waiting"), invite({ projector: true }));
  setTitle(t("scores"));
  const first = (turn % Math.ceil(boards.length / BOARDS_SHOWN)) * BOARDS_SHOWN;
  const heading = h("div", "", h("h1", "", t("scores")), h("p", "muted", t("tv.waiting")));
  return h("div", "interval", [
    h("div", "stack", heading, corner({ projector: true })),
    h("div", "boards", boards.slice(first, first + BOARDS_SHOWN).map(boardCard)),
  ]);
}

/** @param {Server.BoardPage} board */
function boardCard(board) {
  const crowd = board.scores.map((row) => row.player);
  const rows = table(board.scores, () => false, [
    { title: t("rank"), kind: "rank", cell: (row) => row.rank },
    { title: t("player"), kind: "who", cell: (row) => nameTag(row.player, crowd) },
    { title: t("score"), kind: "strong", cell: (row) => number(row.score) },
  ]);
  const heading = h("div", "heading", h("h2", "", roundTitle(board)), h("p", "eyebrow", t(`period.${board.period}`)));
  return h("div", "card", heading, rows);
}
