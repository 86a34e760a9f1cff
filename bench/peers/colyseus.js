// The Colyseus peer (`node colyseus.js PORT`): one Room per session, synchronised by Schema.
// Patches go out right after each move or tick instead of on the default 50 ms timer.
import { defineRoom, defineServer, Room } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { Crowd } from "./crowd.js";
import { Game2048, Snake, TICK_MS } from "./games.js";

const BoardState = schema({ cells: t.array("uint32"), score: t.uint32() }, "BoardState");
// A cell is y * 25 + x, and the head comes last.
const SnakeBody = schema({ cells: t.array("uint16"), score: t.uint16() }, "SnakeBody");
const SnakeState = schema({ tick: t.number(), snakes: t.array(SnakeBody), food: t.uint16() }, "SnakeState");
const CrowdState = schema({ boards: t.array(BoardState) }, "CrowdState");
const pack = ([x, y]) => y * 25 + x;

class GameRoom extends Room {
  onCreate() {
    // Not null: without a timestep that would start a 60 Hz clock in every room.
    this.patchRate = 60_000;
    this.status = "waiting";
    this.deal();
    this.onMessage(
      "move",
      (client, dir) => client === this.player && this.status === "running" && this.move(client, dir),
    );
    this.onMessage("start", (client) => {
      if (client !== this.player || this.status !== "waiting") return;
      this.status = "running";
      this.broadcast("status", this.status);
      this.start?.();
    });
  }

  onJoin(client, options) {
    if (!options.watch) this.player ??= client;
  }

  finish() {
    this.status = "over";
    this.setTimestep();
    this.broadcast("over", { results: [{ seat: 0, score: this.game.score }] });
  }
}

class Room2048 extends GameRoom {
  state = new BoardState();

  deal() {
    this.game = new Game2048();
    this.state.cells.push(...this.game.cells);
    this.state.score = 0;
  }

  move(client, dir) {
    const moved = this.game.move(dir);
    if (!moved) return client.send("blocked");
    const { cells } = this.state;
    for (const [x, y, value] of moved.cells) cells[y * 4 + x] = value;
    cells[moved.spawn[1] * 4 + moved.spawn[0]] = moved.spawn[2];
    this.state.score = this.game.score;
    this.broadcastPatch();
    if (this.game.over) this.finish();
  }
}

class SnakeRoom extends GameRoom {
  state = new SnakeState();

  deal() {
    this.game = new Snake();
    this.snake = new SnakeBody({ score: 0 });
    this.snake.cells.push(...this.game.body.map(pack).reverse());
    this.state.snakes.push(this.snake);
    this.state.tick = 0;
    this.state.food = pack(this.game.food);
  }

  start() {
    this.setTimestep(() => this.tick(), TICK_MS);
    this.patchRate = null;
  }

  move(_client, dir) {
    this.game.steer(dir);
  }

  tick() {
    const { game, snake, state } = this;
    const outcome = game.tick();
    if (outcome === "dead") return this.finish();
    state.tick = game.ticks;
    if (outcome === "ate") {
      snake.score = game.score;
      state.food = pack(game.food);
    } else {
      snake.cells.shift();
    }
    snake.cells.push(pack(game.body[0]));
    this.broadcastPatch();
  }
}

// Both teams' moves share one patch, which costs Colyseus less than a message for each.
class CrowdRoom extends Room {
  state = new CrowdState();
  crowd = new Crowd();

  onCreate() {
    this.patchRate = 60_000;
    for (const game of this.crowd.boards) {
      const board = new BoardState({ score: 0 });
      board.cells.push(...game.cells);
      this.state.boards.push(board);
    }
    this.onMessage("move", (client, dir) => client !== this.host && this.crowd.vote(client.userData, dir));
    this.onMessage("start", (client) => client === this.host && this.start());
  }

  onJoin(client) {
    if (this.host) client.userData = this.crowd.newVoter();
    else this.host = client;
  }

  onDispose() {
    this.crowd.stop();
  }

  start() {
    this.crowd.start(
      (votes) => this.host.send("votes", votes),
      (beat, moves) => this.endBeat(beat, moves),
    );
    this.broadcast("status", "running");
  }

  endBeat(beat, moves) {
    // As JSON, which the generator can read. It is encoded once for everyone.
    this.broadcast("beat", JSON.stringify(beat));
    for (const { seat, cells, spawn, score } of moves) {
      const board = this.state.boards[seat];
      for (const [x, y, value] of [...cells, spawn]) board.cells[y * 4 + x] = value;
      board.score = score;
    }
    this.broadcastPatch();
  }
}

await defineServer({
  greet: false,
  gracefullyShutdown: false,
  transport: new WebSocketTransport(),
  rooms: { 2048: defineRoom(Room2048), snake: defineRoom(SnakeRoom), crowd: defineRoom(CrowdRoom) },
}).listen(Number(process.argv[2]), "127.0.0.1");
