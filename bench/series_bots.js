// Plays one series of battles: node series_bots.js PORT BOTS ROUNDS SECONDS-A-ROUND. It prints its figures as JSON.
//
// The bots are as a pupil would write them: each takes whole states, and heads for the nearest food by a free cell.

import { once } from "node:events";

const [port, bots, rounds, seconds] = process.argv.slice(2).map(Number);
const GIVE_UP_MS = 600_000;
const STEPS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] };

const figures = { rounds: 0, ticks: 0, errors: 0, seconds: 0, first_tenth_s: 0, last_tenth_s: 0, session: "" };

function choose({ width, height, margin, food, snakes }, own) {
  const [headX, headY] = own.body[0];
  let best = { dir: own.dir, distance: Number.POSITIVE_INFINITY };
  for (const [dir, [dx, dy]] of Object.entries(STEPS)) {
    const x = headX + dx;
    const y = headY + dy;
    const isInside = x >= margin && y >= margin && x < width - margin && y < height - margin;
    const isTaken = snakes.some(({ body }) => body.some((cell) => cell[0] === x && cell[1] === y));
    const distance = Math.min(width + height, ...food.map((cell) => Math.abs(cell[0] - x) + Math.abs(cell[1] - y)));
    if (isInside && !isTaken && distance < best.distance) best = { dir, distance };
  }
  return best.dir;
}

/** Returns once the server has answered `entry` with a snapshot. */
async function connect(hello, entry, receive) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/ws`);
  const send = (message) => socket.send(JSON.stringify(message));
  await once(socket, "open");
  send({ type: "hello", ...hello });
  send(entry);
  return new Promise((entered) => {
    socket.addEventListener("message", ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "error") figures.errors++;
      if (message.type === "snapshot") entered({ send, session: message.session });
      receive(message, send);
    });
  });
}

function newBot() {
  let snapshot;
  return (message, send) => {
    if (message.type === "snapshot") snapshot = message;
    if (message.status !== "running") return;
    const own = snapshot.state.snakes.find(({ seat }) => seat === snapshot.seat);
    if (own?.body.length) send({ type: "move", dir: choose(snapshot.state, own) });
  };
}

/** When the series began, and then when each round ended. */
const times = [];

function finish() {
  const tenth = Math.ceil(figures.rounds / 10);
  figures.seconds = (times.at(-1) - times[0]) / 1000;
  figures.first_tenth_s = (times[tenth] - times[0]) / 1000;
  figures.last_tenth_s = (times.at(-1) - times.at(-1 - tenth)) / 1000;
  const { user, system } = process.cpuUsage();
  console.log(JSON.stringify({ ...figures, bots_cpu_s: (user + system) / 1e6 }));
  process.exit();
}

function follow(message) {
  if (message.type === "diff") figures.ticks++;
  if (message.type !== "over") return;
  times.push(performance.now());
  figures.rounds++;
  if (figures.rounds === rounds) finish();
}

const party = { type: "create", game: "snake", mode: "battle", options: { lockstep: true, seconds }, play: false };
const host = await connect({}, party, follow);
figures.session = host.session;
for (let bot = 1; bot <= bots; bot++) {
  await connect({ name: `Bot ${bot}`, bot: true, diffs: false }, { type: "join", session: host.session }, newBot());
}
times.push(performance.now());
host.send({ type: "series", rounds });
setTimeout(finish, GIVE_UP_MS);
