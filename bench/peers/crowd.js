// A crowd's round of 2048, for Bun and Colyseus: teams that steer by vote, as in gridcade's mode `crowd`.
import { Game2048 } from "./games.js";

const BEAT_MS = 1000;
const TALLY_MS = 200;
const TEAMS = 2;
const DIRECTIONS = ["up", "down", "left", "right"];
const emptyTally = (seat) => ({ seat, up: 0, down: 0, left: 0, right: 0 });

export class Crowd {
  boards = Array.from({ length: TEAMS }, () => new Game2048());
  tallies = this.boards.map((_, seat) => emptyTally(seat));
  dealt = 0;
  beats = 0;

  /** A voter remembers their last vote, and the beat that it was in. */
  newVoter() {
    return { team: this.dealt++ % TEAMS, dir: "", beat: -1 };
  }

  vote(voter, dir) {
    if (!DIRECTIONS.includes(dir)) return;
    const tally = this.tallies[voter.team];
    if (voter.beat === this.beats) tally[voter.dir]--;
    tally[dir]++;
    voter.dir = dir;
    voter.beat = this.beats;
  }

  /** Calls onTally(message) for the projector, and onBeat(message, moves) as each beat ends. */
  start(onTally, onBeat) {
    const began = performance.now();
    // Each beat is timed from the start, since setInterval drifts.
    const plan = () => {
      this.beatTimer = setTimeout(endBeat, began + (this.beats + 1) * BEAT_MS - performance.now());
    };
    const endBeat = () => {
      const { tallies } = this;
      const moves = tallies.map((tally) => this.playFavourite(tally)).filter(Boolean);
      this.tallies = this.boards.map((_, seat) => emptyTally(seat));
      this.beats++;
      plan();
      onBeat({ type: "beat", tallies }, moves);
    };
    plan();
    this.tallyTimer = setInterval(() => onTally({ type: "votes", tallies: this.tallies }), TALLY_MS);
  }

  stop() {
    clearTimeout(this.beatTimer);
    clearInterval(this.tallyTimer);
  }

  playFavourite(tally) {
    const board = this.boards[tally.seat];
    const choices = DIRECTIONS.filter((dir) => tally[dir] > 0).sort((a, b) => tally[b] - tally[a]);
    for (const dir of choices) {
      const moved = board.move(dir);
      if (!moved) continue;
      tally.played = dir;
      return { seat: tally.seat, dir, ...moved, score: board.score };
    }
    return null;
  }

  state() {
    return { boards: this.boards.map((board) => board.state()) };
  }
}
