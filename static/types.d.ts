// The shapes that the page's modules share: the server's messages, and what a game's view is.

type Dir = "up" | "down" | "left" | "right";
type Status = "waiting" | "countdown" | "running" | "paused" | "over";
type Child = Node | string | number | false | null | undefined | Child[];
type Options = Record<string, unknown>;
type Details = Record<string, number>;
type Outgoing = { type: string } & Record<string, unknown>;
type Send = (message: Outgoing) => void;
/** Sends a message and waits for one of the type `answer`. It throws the server's refusal. */
type Ask = (message: Outgoing, answer: string) => Promise<void>;

type Person = { id: string; name: string; bot?: boolean; opponent?: string };
type Player = Person & { seat: number; connected: boolean; left?: boolean };
type Standing = Person & { place: number; points: number; wins: number };
type Result = { seat: number; score: number; place: number; details: Details; points?: number };

interface Party {
  host: string | null;
  solo: boolean;
  matched: boolean;
  private: boolean;
  locked: boolean;
  podium: boolean;
  bench: (Person & { play: boolean })[];
  rounds: number;
  standings: Standing[];
}

type Timers = { countdown_ms?: number; remaining_ms?: number; next_ms?: number };
type Outcome = { results?: Result[]; stored?: boolean; replay?: string };

/** A replay's snapshots have no `session` or `party`. */
interface Snapshot extends Timers, Outcome {
  session?: string;
  party?: Party;
  game: string;
  mode: string;
  state: unknown;
  seat: number | null;
  status: Status;
  ranked: boolean;
  options: Options;
  players: Player[];
  spectators: number;
}

type Incoming = { seq?: number } & (
  | { type: "welcome"; player: Person; token: string; build: string }
  | ({ type: "snapshot" } & Snapshot)
  | { type: "diff" }
  | ({ type: "status"; status: Status } & Timers)
  | { type: "players"; players: Player[] }
  | { type: "party"; party: Party }
  | ({ type: "over" } & Outcome & Timers)
  | { type: "blocked" }
  // From the page's own link, after a drop or a gap: the moves in flight will get no answer.
  | { type: "lost" }
  | { type: "audience"; spectators: number }
  | { type: "left"; reason: string }
  | { type: "pong"; id: number }
  | { type: "error"; code: string; message: string }
);

/** The latest snapshot with later messages folded in. Its timers count from `stamp`, a `performance.now()`. */
type Room = Snapshot & { stamp: number };

type ModeInfo = { mode: string; about: string; min_seats: number; max_seats: number; late_entry: boolean };
type OptionInfo = { name: string; about: string; kind: string; min?: number; max?: number };
type GameInfo = {
  game: string;
  title: string;
  about: string;
  details: string[];
  modes: ModeInfo[];
  options: OptionInfo[];
  opponents: boolean;
};

type Played = { score: number; at: string; replay: string; details: Details };
type ScoreRow = Played & { rank: number; player: Person };
type ScoreBoard = { game: string; mode: string; total: number; place?: number; scores: ScoreRow[] };
type PlayedGame = Played & { game: string; mode: string; ranked: boolean; bot: boolean; rank?: number; total?: number };
type Listing = {
  session: string;
  game: string;
  mode: string;
  status: Status;
  players: Player[];
  spectators: number;
  open: boolean;
};

/** What the page gives a view. */
interface ViewHost {
  /** Seat, status and players; always current. */
  room: Room;
  send: Send;
  /** A round trip that nearly every message beats, in milliseconds. */
  rtt(): number;
  /** 1, except in a replay. */
  speed(): number;
  /** Shows a line over the board for a moment, and reads it out. */
  notice(text: string): void;
}

/** A seat that is `out` of the round ranks below those still in it. */
type Tally = { seat: number; score: number; out?: boolean };

/** Draws one game, for play, spectating, the projector and replays alike. */
interface View<State = unknown, Diff = unknown> {
  /** Replaces everything with a snapshot's state. */
  show(state: State): void;
  /** Plays one diff. A replay that is seeking passes `instant`: no motion and no sound. */
  apply(diff: Diff, instant: boolean): void;
  scores(): Tally[];
  /** Shows and sends the player's move. Without it, the page sends a plain `move`. */
  move?(dir: Dir): void;
  /** The oldest unanswered move was `blocked`; or else none of them will be answered. */
  refused?(blocked: boolean): void;
  /** Why this move would lose at once, if it would. It then does not start or resume a solo round. */
  warning?(dir: Dir): string;
  /** Why a solo round is over, if the game itself ended it. */
  ending?(): string;
  /** The status, the players or the speed changed. */
  update?(): void;
  /** The board in words. */
  describe?(): string;
  destroy?(): void;
}

/** What `assets/games/<game>.js` exports. A `realtime` game moves by itself, so it pauses when its player is away. */
type GameModule = { createView(el: HTMLElement, host: ViewHost): View; realtime?: boolean };

/** What a file in `assets/pages` exports as `open`. `signal` aborts when the visitor goes elsewhere. */
type Page = (main: HTMLElement, path: string[], signal: AbortSignal) => void | Promise<void>;

/** A piece of the page that is built once and then kept current. */
type Part = { el: HTMLElement; update?(): void };

/** What the parts around a board need. On a `projector` they show no controls. */
type Table = { room: Room; send: Send; ask?: Ask; projector?: boolean };
