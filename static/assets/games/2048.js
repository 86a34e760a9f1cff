// The view of 2048: the player's board, which slides ahead of the server, and everyone else's.

import { animate, fill, h, refill, setVariables } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { sound } from "../lib/sound.js";
import { nameTag, say, seatColor } from "../lib/ui.js";
import { followedSeat, playerAt } from "../session/state.js";
import { Board, inWords } from "./2048/board.js";
import { slide } from "./2048/slide.js";

useStyles("games/2048/view.css");

/** @typedef {import("./2048/slide.js").Cells} Cells */
/** @typedef {import("./2048/slide.js").Slide} Slide */
/** @typedef {Server.Diff2048} Diff */
/**
 * A seat's board as the server has it. `backlog` holds the moves that have arrived and are not yet drawn.
 * @typedef {{seat: number, cells: Cells, score: number, finished: boolean, board: Board, el: HTMLElement,
 *   caption: HTMLElement, backlog: {cells: Cells, slides: Slide[]}[], nextAt: number}} Seat
 */

/** Moves that arrive in a bunch are spread out: this far apart at most, and over no longer than the bunch took. */
const PACE_MS = { apart: 150, bunch: 450 };
/** With more moves waiting than this, as in a tab that was hidden, the board skips to the last. */
const MOST_BACKLOG = 12;
const RIVALS_SHOWN = 6;
/** More boards than this are too small for their motion to be worth its cost. */
const MOST_ANIMATED = 12;
const RANK_MS = 500;
/** @type {Dir[]} */
const DIRECTIONS = ["up", "down", "left", "right"];

/** A snapshot does not say so. @param {Cells} cells */
const isStuck = (cells) => DIRECTIONS.every((dir) => slide(cells, dir).slides.length === 0);

/** @type {(cells: Cells, diff: Diff) => Cells} */
function patched(cells, { slides, spawn: [spawnX, spawnY, value] }) {
  const after = cells.map((row) => [...row]);
  for (const [x, y] of slides) after[y][x] = 0;
  for (const [x, y, toX, toY] of slides) after[toY][toX] += cells[y][x];
  after[spawnY][spawnX] = value;
  return after;
}

/** @type {(el: HTMLElement, host: ViewHost) => View<Server.State2048, Diff>} */
export function createView(el, host) {
  const { session } = host;
  const wall = h("div", "wall");
  /** @type {Map<number, Seat>} */
  let seats = new Map();
  /** The board that the viewer plays. @type {Seat | undefined} */
  let own;
  /** The board that is shown large: the viewer's own, or the one that a replay follows. @type {Seat | undefined} */
  let large;
  /** Moves that are sent and not yet answered. @type {Dir[]} */
  let pending = [];
  let frame = 0;
  let wonByLastMove = false;
  const ranking = setInterval(rank, RANK_MS);
  // A layout inside the callback is an observer loop to Safari, so it waits for the next frame.
  const resizing = new ResizeObserver(() => requestAnimationFrame(fitWall));
  resizing.observe(wall);

  /**
   * The board with the pending moves played on it, short of the new tiles that only the server knows.
   * @param {Seat} seat
   */
  function expected(seat) {
    let { cells, score } = seat;
    for (const dir of seat === own ? pending : []) {
      const next = slide(cells, dir);
      cells = next.cells;
      score += next.gain;
    }
    return { cells, score };
  }

  /** @param {number} now */
  function playBacklog(now) {
    frame = 0;
    for (const seat of seats.values()) {
      const next = !seat.el.hidden && now >= seat.nextAt && seat.backlog.shift();
      if (next) {
        seat.board.draw(next.cells, wall.matches(".still") ? [] : next.slides);
        seat.nextAt = seat.backlog.length
          ? now + Math.min(PACE_MS.apart, PACE_MS.bunch / (seat.backlog.length + 1))
          : 0;
      }
      if (seat.backlog.length && !seat.el.hidden) frame ||= requestAnimationFrame(playBacklog);
    }
  }

  /** @returns {Seat | undefined} */
  const foremost = () => large ?? [...seats.values()][0];
  const rivals = () => [...seats.values()].filter((seat) => seat !== large && !playerAt(session, seat.seat)?.removed);

  /** Puts the boards on screen. Those of removed players are left out. */
  function arrange() {
    const others = rivals().map((seat) => seat.el);
    const isSame = others.length === wall.children.length && others.every((seat) => seat.parentNode === wall);
    if (isSame) return;
    fill(wall, others);
    fitWall();
  }

  /** Captions the other boards, and shows a player only the leading ones. */
  function rank() {
    const placeOf = (/** @type {Seat} */ { seat }) => session.placeOf.get(seat) ?? seats.size;
    const others = rivals().sort((a, b) => placeOf(a) - placeOf(b));
    for (const [index, seat] of others.entries()) {
      const player = playerAt(session, seat.seat);
      seat.el.hidden = !!large && index >= RIVALS_SHOWN;
      if (large) seat.el.style.order = String(index);
      seat.el.classList.toggle("leader", placeOf(seat) === 1 && seat.score > 0);
      seat.el.classList.toggle("finished", seat.finished && seats.size > 1);
      refill(seat.caption, [player, seat.score], () => [
        player && nameTag(player, session.players),
        number(seat.score),
      ]);
    }
    frame ||= requestAnimationFrame(playBacklog);
  }

  /** Picks the number of columns that makes the boards largest. */
  function fitWall() {
    const count = large ? Math.min(wall.children.length, RIVALS_SHOWN) : wall.children.length;
    const caption = seats.size > 1 ? 1.2 : 1;
    // It is rounded, and boards that are a fraction too wide would wrap.
    const width = wall.clientWidth - 1;
    const sides = Array.from({ length: count }, (_, index) =>
      Math.min(width / (index + 1), wall.clientHeight / Math.ceil(count / (index + 1)) / caption),
    );
    setVariables(wall, { side: `${Math.floor(Math.max(0, ...sides))}px` });
  }

  /** @type {(seat: Seat, diff: Diff, gain: number) => void} */
  function announce(seat, { dir, spawn: [x, y, value], score, won, finished }, gain) {
    const merged = gain ? t("2048.gain", { gain, score }) : "";
    say(t("2048.moved", { dir: t(dir), merged, value, row: y + 1, column: x + 1 }));
    if (won) {
      host.notice(t("2048.won"));
      sound("win");
      animate(seat.board.el, { scale: [1, 1.05, 1, 1.03, 1], filter: ["brightness(1.8)", "none"] }, 900);
    } else if (finished) {
      sound("lose");
    }
  }

  return {
    show({ size, boards }) {
      const before = seats;
      wonByLastMove = false;
      seats = new Map();
      for (const { seat, cells, score } of boards) {
        const kept = before.get(seat)?.board;
        const board = kept?.size === size ? kept : new Board(size);
        setVariables(board.el, { color: seatColor(seat) });
        const caption = h("div", "caption");
        seats.set(seat, {
          seat,
          cells,
          score,
          finished: isStuck(cells),
          board,
          caption,
          el: h("div", "seat", board.el, caption),
          backlog: [],
          nextAt: 0,
        });
      }
      own = seats.get(session.seat ?? -1);
      large = seats.get(followedSeat(session) ?? -1);
      // A snapshot in mid-race, as when someone joins, comes before the answers to the moves in flight.
      if (session.status !== "running") pending = [];
      for (const seat of seats.values()) seat.board.draw(expected(seat).cells);
      wall.classList.toggle("still", !large && seats.size > MOST_ANIMATED);
      const layout = `g2048 ${seats.size > 1 ? "several" : ""} ${large ? "seated" : ""}`;
      fill(el, h("div", layout, large && h("div", "own", large.board.el), wall));
      arrange();
    },

    apply(diff, instant) {
      const seat = seats.get(diff.seat);
      if (!seat) return;
      const gain = diff.score - seat.score;
      seat.cells = patched(seat.cells, diff);
      seat.score = diff.score;
      seat.finished = diff.finished ?? false;
      wonByLastMove = diff.won ?? false;
      if (seat === own) {
        const alreadySlid = pending.shift();
        seat.board.draw(expected(seat).cells, alreadySlid ? [] : diff.slides);
        return announce(seat, diff, gain);
      }
      if (instant || seat.backlog.length >= MOST_BACKLOG) seat.backlog = [{ cells: seat.cells, slides: [] }];
      else seat.backlog.push({ cells: seat.cells, slides: diff.slides });
      frame ||= requestAnimationFrame(playBacklog);
    },

    move(dir) {
      if (!own || own.finished) return;
      const { cells, slides, gain } = slide(expected(own).cells, dir);
      // Sent even if it looks blocked: a tile that is still on its way may make room.
      host.send({ type: "move", dir });
      pending.push(dir);
      if (!slides.length) return own.board.nudge(dir);
      own.board.draw(cells, slides);
      sound(gain ? "score" : "slide", gain && Math.floor(Math.log2(gain)) - 4);
    },

    refused(blocked) {
      if (blocked) say(t("2048.blocked"));
      pending = blocked ? pending.slice(1) : [];
      own?.board.draw(expected(own).cells);
    },

    ending() {
      if (!foremost()?.finished) return "";
      if (seats.size > 1) return t("2048.finished");
      return wonByLastMove ? `${t("2048.won")} ${t("2048.stuck")}` : t("2048.stuck");
    },

    update() {
      arrange();
      rank();
    },

    scores: () =>
      [...seats.values()].map((seat) => ({ seat: seat.seat, score: expected(seat).score, finished: seat.finished })),
    describe: () => inWords(foremost()?.cells ?? []),
    grid: () => foremost()?.board.grid(),
    position: () => ({ board: foremost()?.cells, score: foremost()?.score }),

    destroy() {
      clearInterval(ranking);
      cancelAnimationFrame(frame);
      resizing.disconnect();
    },
  };
}
