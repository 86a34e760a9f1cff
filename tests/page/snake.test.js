// Snake's clock and steering under latency, jitter and bunched ticks. Time is fake, and there is no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Clock } from "../../static/assets/games/snake/clock.js";
import { Steering } from "../../static/assets/games/snake/steering.js";
import { FRAME_MS, Round, seededRandom } from "./snake-network.js";

const NETWORKS = {
  "no delay": {},
  "150 ms": { rtt: 150 },
  "150 ms with jitter": { rtt: 150, jitter: 40 },
  "400 ms with jitter": { rtt: 400, jitter: 60 },
  "quick ticks with jitter": { rtt: 150, jitter: 40, tick_ms: 60 },
  "ticks three at a time": { rtt: 80, bunch: 450 },
};
const SEEDS = [1, 2, 3, 4, 5];
const WARM_UP_MS = 5000;

/** How fast a position moved in each frame, where 1 is the game's own speed. */
function speeds(round, position) {
  const ticksPerFrame = FRAME_MS / round.board.tick_ms;
  const positions = round.frames.map((frame) => frame[position]);
  return positions.slice(1).map((value, index) => (value - positions[index]) / ticksPerFrame);
}

function warmRound(network) {
  const round = new Round(network);
  round.run(WARM_UP_MS);
  round.frames = [];
  return round;
}

for (const [name, network] of Object.entries(NETWORKS)) {
  test(`${name}: both positions move evenly, and rivals are never drawn past what has arrived`, () => {
    for (const seed of SEEDS) {
      const round = warmRound({ ...network, seed });
      round.run(20_000);
      for (const position of ["ahead", "behind"]) {
        const uneven = speeds(round, position).filter((speed) => Math.abs(speed - 1) > 0.2);
        assert.deepEqual(uneven, [], `${position}, seed ${seed}`);
      }
      assert.ok(round.frames.every(({ behind, received }) => behind < received + 1));
    }
  });

  test(`${name}: each turn shows in the next frame, and the server makes it in the cell that the player saw`, () => {
    for (const seed of SEEDS) {
      const round = warmRound({ ...network, seed });
      const random = seededRandom(seed);
      const seen = [];
      for (let turn = 0; turn < 60; turn++) {
        const dir = turn % 2 ? "right" : "down";
        seen.push(round.press(dir));
        round.run(FRAME_MS);
        assert.equal(round.figure.facing, dir);
        round.run(300 + Math.floor(random() * 400));
      }
      round.run(2000);
      assert.deepEqual(round.corners, seen, `seed ${seed}`);
      assert.deepEqual(round.state.steering.turns, []);
    }
  });

  test(`${name}: two keys in one frame make a U-turn in neighbouring cells`, () => {
    const round = warmRound(network);
    const [x, y] = round.press("down");
    round.press("left");
    round.run(2000);
    assert.deepEqual(round.corners, [
      [x, y],
      [x, y + 1],
    ]);
  });
}

test("when ticks stop, the player's snake coasts for a moment, and catches up when they come again", () => {
  const round = warmRound({ rtt: 150 });
  round.frozen = true;
  round.run(3000);
  const stalled = round.frames.at(-1);
  assert.ok(stalled.ahead > stalled.received + 2 && stalled.ahead < stalled.received + 5, `${stalled.ahead}`);
  assert.equal(speeds(round, "ahead").at(-1), 0);

  round.frozen = false;
  round.run(1000);
  const resumed = round.frames.at(-1);
  assert.ok(resumed.received > stalled.received + 20);
  assert.ok(resumed.ahead > resumed.received + 1 && resumed.behind > resumed.received - 6);
  assert.ok([...speeds(round, "ahead"), ...speeds(round, "behind")].every((speed) => speed >= 0));
});

test("after a spell of bunched ticks, rivals are drawn close to the stream again", () => {
  const round = warmRound({ rtt: 80, bunch: 450 });
  const gap = () => round.frames.at(-1).ahead - round.frames.at(-1).behind;
  round.run(FRAME_MS);
  assert.ok(gap() > 2.5, `${gap()}`);
  round.toPage.bunch = 1;
  round.run(8000);
  assert.ok(gap() < 1.2, `${gap()}`);
});

test("a pause brings both positions to rest on the latest tick", () => {
  const clock = new Clock();
  clock.jump(0);
  clock.set(true, 100, 0);
  for (let now = 10; now <= 3000; now += 10) {
    if (now <= 1000 && now % 100 === 0) clock.arrived(now / 100, 100, now);
    if (now === 1020) clock.set(false, 100, now);
    clock.advance(now, 10, 300);
    if (now === 1010) assert.ok(clock.ahead > 12);
  }
  assert.deepEqual([clock.ahead, clock.behind], [10.999, 10.999]);
});

const WORLD = { width: 10, height: 10, tick: 20, tick_ms: 100 };
const SNAKE = { dir: "right", body: [[7, 5]] };

test("steering ignores a reversal, a repeat, and more turns than the server would queue", () => {
  const steering = new Steering();
  const ticks = ["left", "right", "up", "up", "down", "left", "down", "right"].map(
    (dir) => steering.turn(SNAKE, dir, 20)?.tick,
  );
  assert.deepEqual(ticks, [undefined, undefined, 21, undefined, undefined, 22, 23, undefined]);
});

test("a turn that is late stays planned, and one that is a second overdue is forgotten", () => {
  const steering = new Steering();
  steering.turn(SNAKE, "up", 20);
  const late = { ...WORLD, tick: 23 };
  steering.confirm(late, SNAKE);
  assert.deepEqual(steering.reckon(late, SNAKE, 24).cells, [[7, 4]]);
  const overdue = { ...WORLD, tick: 32 };
  steering.confirm(overdue, SNAKE);
  assert.deepEqual(steering.reckon(overdue, SNAKE, 33).cells, [[8, 5]]);
});

test("a death forgets every turn", () => {
  const steering = new Steering();
  steering.turn(SNAKE, "up", 25);
  steering.confirm(WORLD, { ...SNAKE, body: [] });
  assert.deepEqual(steering.turns, []);
});

test("the snake is drawn up to a wall and no further, and across an edge that wraps", () => {
  const reach = (rules) => {
    const { cells, stopped } = new Steering().reckon({ ...WORLD, ...rules }, SNAKE, 24);
    return { head: cells[0], stopped };
  };
  assert.deepEqual(reach({}), { head: [9, 5], stopped: true });
  assert.deepEqual(reach({ wrap: true }), { head: [1, 5], stopped: false });
  assert.deepEqual(reach({ wrap: true, margin: 1 }), { head: [8, 5], stopped: true });
});
