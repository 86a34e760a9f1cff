// The view of Snake: keeps the recent ticks, and draws the player a little ahead of them and the rest a little behind.

import { reducedMotion } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { sound } from "../lib/sound.js";
import { nameText } from "../lib/ui.js";
import { playerAt } from "../session/room.js";
import { Clock } from "./snake/clock.js";
import { headOf } from "./snake/figure.js";
import { Painter } from "./snake/painter.js";
import { Steering } from "./snake/steering.js";
import { advance, hitsWall, same, snakeAt } from "./snake/world.js";

/** @typedef {import("./snake/world.js").World} World */
/** @typedef {import("./snake/world.js").Snake} Snake */
/** @typedef {import("./snake/world.js").Diff} Diff */
/** @typedef {import("./snake/figure.js").Figure} Figure */

export const realtime = true;

/** Enough for the longest lag at the quickest tick. */
const TICKS_KEPT = 48;
const FADE_TICKS = 6;
const BEACON_MS = 1500;
const WARNING_MS = 2500;
/** Painting goes on for this long after the last change, and then spares the battery. */
const SETTLE_MS = 2000;

/** @type {(el: HTMLElement, host: ViewHost) => View<World, Diff>} */
export function createView(el, host) {
  const { room } = host;
  const [clock, steering, painter] = [new Clock(), new Steering(), new Painter()];
  /** The recent ticks, oldest first. @type {World[]} */
  let worlds = [];
  /** @type {World} */
  let latest;
  /** @type {Map<number, string>} */
  let names = new Map();
  /** Each snake's length as drawn, which grows smoothly. @type {Map<number, number>} */
  const lengths = new Map();
  /** @type {import("./snake/world.js").Cell | undefined} */
  let focus;
  /** The tick whose cell the player's head was entering in the last frame. */
  let seen = 0;
  let [frame, paintedAt, changedAt, spawnedAt] = [0, 0, 0, 0];

  const period = () => latest.tick_ms / host.speed();
  const forGood = () => latest.margin !== undefined;
  const resizing = new ResizeObserver(() => {
    painter.resize(el.clientWidth, el.clientHeight);
    wake();
  });
  resizing.observe(el);
  el.append(painter.canvas);

  function wake() {
    changedAt = performance.now();
    frame ||= requestAnimationFrame(paint);
  }

  /** @type {(snake: Snake, position: number, elapsed: number) => Figure[]} */
  function figureOf({ seat, body, behind, remains, dir }, position, elapsed) {
    const common = { seat, facing: dir, own: seat === room.seat };
    if (!body.length) {
      const fade = remains ? Math.max(0.3, (position - remains.tick) / FADE_TICKS) : 1;
      return remains && fade < 1
        ? [{ ...common, path: remains.body, offset: 0, length: remains.body.length, fade }]
        : [];
    }
    const grown = (lengths.get(seat) ?? 0) + elapsed / period();
    const length = body.length - grown > 2 ? body.length : Math.min(body.length, grown);
    lengths.set(seat, length);
    const glides = behind && !reducedMotion.matches;
    return [
      { ...common, path: behind ? [...body, behind] : body, offset: glides ? 1 - (position % 1) : 0, length, fade: 0 },
    ];
  }

  /** The player's snake, carried on from the latest tick. @type {(snake: Snake, elapsed: number) => Figure[]} */
  function ownFigure(snake, elapsed) {
    const position = Math.max(clock.ahead, latest.tick);
    const figures = figureOf(snake, position, elapsed);
    if (!snake.body.length) return figures;
    const { cells, facing, stopped } = steering.reckon(latest, snake, Math.floor(position));
    const [figure] = figures;
    seen = latest.tick + cells.length;
    if (cells.length) figure.offset = reducedMotion.matches ? 0 : 1 - (position % 1);
    return [{ ...figure, path: [...cells, ...figure.path], facing, offset: stopped ? 0 : figure.offset }];
  }

  function paint() {
    const now = performance.now();
    const elapsed = now - paintedAt;
    paintedAt = now;
    frame = now - changedAt < SETTLE_MS ? requestAnimationFrame(paint) : 0;
    clock.advance(now, elapsed, host.rtt());
    const world = worlds.findLast(({ tick }) => tick <= clock.behind) ?? worlds[0];
    const snake = snakeAt(latest, room.seat);
    const [own] = snake ? ownFigure(snake, elapsed) : [];
    const others = world.snakes.flatMap((other) =>
      other.seat === room.seat ? [] : figureOf(other, clock.behind, elapsed),
    );
    // A solo player, and someone who is out for good, get the whole board. Someone about to respawn keeps their view.
    if (room.party?.solo) focus = undefined;
    else if (own) focus = headOf(own);
    else if (!snake || forGood()) focus = undefined;
    const swallowed = own && !own.fade ? own.path.slice(own.offset > 0.5 ? 1 : 0, own.length) : [];
    const food = (snake ? latest : world).food.filter((cell) => !swallowed.some((part) => same(part, cell)));
    if (room.status !== "running") spawnedAt = now;
    const beacon = names.size > 1 && room.status !== "over" ? 1 - (now - spawnedAt) / BEACON_MS : 0;
    const warning = ((latest.closes_at ?? Number.POSITIVE_INFINITY) - latest.tick) * latest.tick_ms < WARNING_MS;
    painter.paint(
      { world: latest, food, figures: own ? [...others, own] : others, names, focus, beacon, warning },
      elapsed,
    );
  }

  /** Sounds the player's fortunes, and tells of the deaths that concern the viewer. @param {Diff} diff */
  function announce({ grew = [], died = [], spawned = [], tick }) {
    /** @param {number | undefined} seat */
    const name = (seat) => {
      const player = playerAt(room, seat ?? -1);
      return player ? nameText(player, room.players) : "?";
    };
    if (grew.some((seat) => seat === room.seat)) sound("score");
    if (spawned.some(({ seat }) => seat === room.seat)) spawnedAt = performance.now();
    const own = died.find(({ seat }) => seat === room.seat);
    // An arena has too many deaths to tell of them all.
    const newsworthy = !snakeAt(latest, room.seat)?.body.length && (forGood() || names.size === 1);
    const other = died.find(({ by }) => by === room.seat) ?? (newsworthy && died[0]);
    if (own) {
      sound("lose");
      host.notice(t(`snake.you.${own.cause}`, { by: name(own.by) }));
    } else if (other) {
      host.notice(t(`snake.${other.cause}`, { name: name(other.seat), by: name(other.by) }));
    } else if (latest.margin === 0 && latest.closes_at === tick + Math.floor(WARNING_MS / latest.tick_ms)) {
      host.notice(t("snake.closing"));
    }
  }

  return {
    show(world) {
      // A snapshot in mid-play, as when the wall closes, must not disturb the glide.
      const carriesOn = room.status === "running" && [0, 1].includes(world.tick - latest?.tick);
      if (carriesOn) {
        if (world.tick > latest.tick) clock.arrived(world.tick, period(), performance.now());
        for (const snake of world.snakes) {
          const before = snakeAt(latest, snake.seat);
          snake.behind = world.tick > latest.tick ? before?.body.at(-1) : before?.behind;
          snake.remains = before?.remains;
        }
        if (world.tick > latest.tick) steering.confirm(world, snakeAt(world, room.seat));
      } else {
        clock.jump(world.tick);
        clock.set(false, world.tick_ms, performance.now());
        steering.turns = steering.turns.filter(({ tick }) => room.status === "running" && tick > world.tick);
        lengths.clear();
        seen = world.tick;
        spawnedAt = performance.now();
      }
      worlds = carriesOn ? [...worlds, world] : [world];
      latest = world;
    },

    apply(diff, instant) {
      latest = advance(latest, diff);
      worlds = instant ? [latest] : [...worlds.slice(1 - TICKS_KEPT), latest];
      wake();
      if (instant) return clock.jump(latest.tick);
      clock.arrived(latest.tick, period(), performance.now());
      steering.confirm(latest, snakeAt(latest, room.seat));
      announce(diff);
    },

    move(dir) {
      const snake = snakeAt(latest, room.seat);
      const turn = snake?.body.length && steering.turn(snake, dir, Math.max(seen, latest.tick));
      if (turn) host.send({ type: "move", ...turn });
      wake();
    },

    warning(dir) {
      const snake = snakeAt(latest, room.seat);
      const fatal = snake?.body.length && hitsWall(latest, snake.body[0], steering.nextStep(snake, dir));
      return fatal ? t("snake.wall.ahead") : "";
    },

    ending() {
      if (!latest.snakes.length) return "";
      const { seat, body, remains } = latest.snakes[0];
      if (body.length) return body.length === latest.width * latest.height ? t("snake.filled") : "";
      // A snapshot does not say how a snake died.
      if (!remains) return t("snake.crashed");
      if (seat === room.seat) return t(`snake.you.${remains.cause}`);
      return t(`snake.${remains.cause}`, { name: nameText(room.players[0], []) });
    },

    update() {
      clock.set(room.status === "running", period(), performance.now());
      /** @param {Player} player */
      const label = (player) => `${player.opponent || player.bot ? "⚙\ufe0e " : ""}${nameText(player, room.players)}`;
      names = new Map(
        room.players.map((player) => [player.seat, player.seat === room.seat ? t("you") : label(player)]),
      );
      painter.canvas.setAttribute("aria-label", t("snake.board", { width: latest.width, height: latest.height }));
      wake();
    },

    scores: () => latest.snakes.map(({ seat, score, body }) => ({ seat, score, out: forGood() && !body.length })),

    describe() {
      const snake = snakeAt(latest, room.seat);
      const [head, food] = [snake?.body[0], latest.food[0]];
      if (!snake || !head || !food) return "";
      return t("snake.where", {
        x: head[0] + 1,
        y: head[1] + 1,
        dir: t(snake.dir),
        foodX: food[0] + 1,
        foodY: food[1] + 1,
      });
    },

    destroy() {
      cancelAnimationFrame(frame);
      resizing.disconnect();
    },
  };
}
