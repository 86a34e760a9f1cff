// The cells that are shaded ahead of a rival, in fake time at a 150 ms round trip.

import assert from "node:assert/strict";
import { test } from "node:test";
import { keyOf, shadesAround } from "../../static/assets/games/snake/reach.js";
import { latest } from "../../static/assets/games/snake/state.js";
import { FRAME_MS, Round } from "./snake-network.js";
import { choose, covered, shaded } from "./snake-player.js";

/** The player heads right along row 0 and would enter this cell on tick 30. */
const CROSSING = [32, 0];
const FATAL_TICK = 30;

/** A rival comes up its column, and enters the crossing `early` ticks before the player. */
function crossing(early) {
  const body = [0, 1, 2].map((along) => [CROSSING[0], FATAL_TICK - early + along]);
  const round = new Round({ rtt: 150, rival: { seat: 1, dir: "up", score: 0, body } });
  round.state.followed = 0;
  round.state.shading = shadesAround;
  return round;
}

/** Plays until the head starts into its last cell before the crossing. */
function approach(round) {
  while (round.state.seenTick < FATAL_TICK - 1) round.run(FRAME_MS);
  return round.scene;
}

test("a cell that a rival will take first is shaded while no snake is drawn in it, and a player steers round it", () => {
  for (const early of [0, 1, 2]) {
    const scene = approach(crossing(early));
    const own = scene.figures.at(-1);
    assert.ok(!covered(scene.figures).has(keyOf(CROSSING)), `${early} ticks early`);
    assert.ok(shaded(scene).has(keyOf(CROSSING)), `${early} ticks early`);
    assert.equal(choose(own, { ...scene, shades: [] }, 0), "right");
    assert.notEqual(choose(own, scene, 0), "right");
  }
});

test("nothing is shaded for a rival who is far away, or while the round is paused", () => {
  const round = crossing(0);
  round.run(1000);
  assert.deepEqual(round.scene.shades, []);
  approach(round);
  round.state.host.session.status = "paused";
  round.run(FRAME_MS);
  assert.deepEqual(round.scene.shades, []);
});

test("the shade is strongest straight ahead of a rival, and follows the only way out of a corner", () => {
  const { state } = crossing(0);
  const strengths = (body, head) => {
    Object.assign(latest(state), { wrap: false, snakes: [{ seat: 1, dir: "up", body }] });
    const shades = shaded({ shades: shadesAround(state, head) });
    return (x, y) => shades.get(keyOf([x, y]));
  };
  const inTheOpen = strengths(
    [9, 10, 11].map((y) => [9, y]),
    [9, 6],
  );
  assert.deepEqual([inTheOpen(9, 8), inTheOpen(8, 9), inTheOpen(9, 10)], [0.6, 0.2, undefined]);
  const cornered = strengths(
    [0, 1, 2].map((y) => [0, y]),
    [3, 0],
  );
  assert.deepEqual([cornered(1, 0), cornered(0, 199), cornered(199, 0)], [1, undefined, undefined]);
});
