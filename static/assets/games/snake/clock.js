// Turns the uneven arrival of ticks into two smooth positions in time: ahead for the player, behind for the rest.

/** The ticks over which the quickest arrival is taken, and over which the slowest is. */
const WINDOW = { quickest: 12, slowest: 30 };
/** Covers the age of the frame that the player saw, and jitter that the round trip did not show. */
const MARGIN_MS = 45;
const MOST_LEAD_MS = 600;
const MOST_LAG_MS = 700;
/** When ticks stop coming, the player's snake stops after this long. */
const COAST_MS = 300;
/** A position closes on its target over about this long, or jumps if it is further away than the second. */
const EASE_MS = 150;
const JUMP_MS = 1200;
/** Position n + f means that heads have glided f of the way into their cells of tick n. */
const ARRIVED = 0.999;

export class Clock {
  ahead = 0;
  behind = 0;
  #tick = 0;
  #period = 1;
  /** When the latest tick would have come on a perfectly even network. */
  #due = 0;
  /** How much later than that each recent tick came. @type {number[]} */
  #lateness = [];
  #running = false;

  /** Puts both positions at rest on a tick. @param {number} tick */
  jump(tick) {
    this.#tick = tick;
    this.ahead = this.behind = tick + ARRIVED;
  }

  /** Starts or stops the count, as of `now`. @type {(running: boolean, period: number, now: number) => void} */
  set(running, period, now) {
    if (running === this.#running && period === this.#period) return;
    this.#running = running;
    this.#period = period;
    this.#due = now;
    this.#lateness = [];
  }

  /** `period` is the time from this tick to the next. @type {(tick: number, period: number, now: number) => void} */
  arrived(tick, period, now) {
    this.#due += (tick - this.#tick) * this.#period;
    this.#tick = tick;
    this.#period = period;
    this.#lateness = [...this.#lateness.slice(1 - WINDOW.slowest), now - this.#due];
  }

  /** Moves both positions on by one frame. @type {(now: number, elapsed: number, rtt: number) => void} */
  advance(now, elapsed, rtt) {
    const period = this.#period;
    const rest = this.#tick + ARRIVED;
    const lateness = this.#lateness.length ? this.#lateness : [0];
    const quickest = Math.min(...lateness.slice(-WINDOW.quickest));
    const stream = this.#tick + (now - this.#due - quickest) / period;
    // A turn made at the leading position reaches the server just before the tick that it is for.
    const lead = Math.min(rtt + MARGIN_MS, MOST_LEAD_MS);
    // The trailing position waits out the slowest recent arrival, so that a bunch of ticks plays evenly.
    const lag = Math.min(Math.max(...lateness) - quickest + MARGIN_MS / 2, MOST_LAG_MS);
    /** @type {(position: number, target: number) => number} */
    const follow = (position, target) => {
      const step = elapsed / period;
      const error = target - position - step;
      if (Math.abs(error) * period > JUMP_MS + period) return target;
      return position + step + Math.max(-step, error * (1 - Math.exp(-elapsed / EASE_MS)));
    };
    const [first, last] = this.#running ? [stream + lead / period, stream - lag / period] : [rest + 1, rest + 1];
    this.ahead = Math.min(follow(this.ahead, first), this.#running ? rest + (lead + COAST_MS) / period : rest);
    this.behind = Math.min(follow(this.behind, Math.min(last, rest + 1)), rest);
  }
}
