// Turns the uneven arrival of ticks into two smooth positions in time: ahead for the player, behind for the rest.

/** The ticks over which the quickest arrival is taken, and over which the slowest is. */
const WINDOW = { quickest: 12, slowest: 30 };
/** Covers the age of the frame that the player saw, and jitter that the round trip did not show. */
const MARGIN_MS = 45;
const MOST_LEAD_MS = 600;
const MOST_LAG_MS = 700;
/** When ticks stop coming, the player's snake stops after this long. */
const COAST_MS = 300;
/** A position closes on its target over about this long. */
const EASE_MS = 150;
/** One that is further off than this jumps there. */
const JUMP_MS = 1200;
/** Position n + f means that heads have glided f of the way into their cells of tick n. */
export const ARRIVED = 0.999;

export class Clock {
  ahead = 0;
  behind = 0;
  /** How many ticks ahead of the stream the player is meant to be. */
  lead = 0;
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
    this.ahead = tick + ARRIVED;
    this.behind = tick + ARRIVED;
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
    const rest = this.#tick + ARRIVED;
    if (!this.#running) {
      // Aiming past the resting place finishes a glide at full speed.
      this.ahead = Math.min(this.#follow(this.ahead, rest + 1, elapsed), rest);
      this.behind = Math.min(this.#follow(this.behind, rest + 1, elapsed), rest);
      return;
    }
    const period = this.#period;
    const lateness = this.#lateness.length ? this.#lateness : [0];
    const quickest = Math.min(...lateness.slice(-WINDOW.quickest));
    const slowest = Math.max(...lateness);
    // Where the ticks would be now if each came as quickly as the quickest.
    const stream = this.#tick + (now - this.#due - quickest) / period;

    // A turn made at the leading position reaches the server just before the tick that it is for.
    const leadMs = Math.min(rtt + MARGIN_MS, MOST_LEAD_MS);
    this.lead = leadMs / period;
    const furthest = rest + (leadMs + COAST_MS) / period;
    this.ahead = Math.min(this.#follow(this.ahead, stream + this.lead, elapsed), furthest);

    // The trailing position waits out the slowest recent arrival, so that a bunch of ticks plays evenly.
    const lagMs = Math.min(slowest - quickest + MARGIN_MS / 2, MOST_LAG_MS);
    const trailing = Math.min(stream - lagMs / period, rest + 1);
    this.behind = Math.min(this.#follow(this.behind, trailing, elapsed), rest);
  }

  /**
   * A position one frame on, and eased towards its target. It goes backwards only in a jump.
   * @type {(position: number, target: number, elapsed: number) => number}
   */
  #follow(position, target, elapsed) {
    const step = elapsed / this.#period;
    const error = target - (position + step);
    if (Math.abs(error) * this.#period > JUMP_MS + this.#period) return target;
    const correction = error * (1 - Math.exp(-elapsed / EASE_MS));
    return position + Math.max(0, step + correction);
  }
}
