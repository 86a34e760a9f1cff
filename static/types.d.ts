// The shapes that the page's modules share. Those under `Server` are generated, in server.d.ts.

type Dir = Server.Dir;
type Status = Server.Status;
type Player = Server.SeatView;
type Person = Server.Identity & Pick<Player, "bot" | "opponent">;
type Snapshot = Server.Snapshot;
type Options = Snapshot["options"];
type Timers = Pick<Snapshot, "countdown_ms" | "remaining_ms" | "next_ms">;

type Outgoing = Server.FromClient;
/** A message that enters a session. */
type Entry = Extract<Outgoing, { type: "create" | "match" | "rematch" | "join" | "watch" }>;
/** `lost` is from the page's own connection, after a drop or a gap: the moves in flight will get no answer. */
type Incoming = Server.ServerMessage | { type: "moves_unanswered" };
type Send = (message: Outgoing) => void;
/** Sends a message and waits for one of the type `answer`. It throws the server's refusal. */
type Ask = (message: Outgoing, answer: Incoming["type"]) => Promise<void>;

/** The latest snapshot with later messages applied. Its timers count from `stamp`, a `performance.now()`. */
type Session = Omit<Snapshot, "seq" | "state" | "session" | "places"> & {
  code?: string;
  stamp: number;
  /** Each seat's place, by the mode's own rule. */
  placeOf: Map<number, number>;
  /** The id of the player whom a replay follows. */
  following?: string;
  /** The player's place in the line for a seat. */
  placeInLine?: number;
};

type Child = Node | string | number | false | null | undefined | Child[];

/** What the page gives a view. */
interface ViewHost {
  /** Seat, status and players; always current. */
  session: Session;
  /** @deprecated The name that `session` had in version 0.1.0. */
  room?: Session;
  send: Send;
  /** A round trip that nearly every message beats, in milliseconds. */
  rtt(): number;
  /** 1, except in a replay. */
  speed(): number;
  /** Shows a line over the board for a moment, and reads it out. "" takes it away. */
  notice(text: string): void;
}

/** A seat that is `out` has been eliminated. One that is `finished` has no move left, and its score stands. */
type SeatScore = { seat: number; score: number; out?: boolean; finished?: boolean };

/** Something that happened in a round. It is `mine` when it is about the player on whom the screen is. */
type FeedLine = { text: string; mine: boolean };

/** A seat's death, with its cause in words. */
type DeathLine = { seat: number; text: string };

/** Where a board's cells are in `el`, in CSS pixels: the corner of cell 0, 0, and the side of a cell. */
type Grid = { el: HTMLElement; columns: number; rows: number; left: number; top: number; cell: number };

/** Draws one game, for play, spectating, the projector and replays alike. */
interface View<State = unknown, Diff = unknown> {
  /** Replaces everything with a snapshot's state. */
  show(state: State): void;
  /** Plays one diff. A replay that is seeking passes `instant`: no motion and no sound. */
  apply(diff: Diff, instant: boolean): void;
  scores(): SeatScore[];
  /** Shows and sends the player's move. Without it, the page sends a plain `move`. */
  move?(dir: Dir): void;
  /** The oldest unanswered move was `blocked`; or else none of them will be answered. */
  refused?(blocked: boolean): void;
  /** Why this move would lose at once, if it would. It then does not start or resume a solo round. */
  warning?(dir: Dir): string;
  /** Why the round is over for this player, or for the solo player who is watched, if the game itself ended it. */
  ending?(): string;
  /** What has lately happened in a round for several, the newest first. */
  feed?(): FeedLine[];
  /** The status, the players or the speed changed. */
  update?(): void;
  /** The board in words. */
  describe?(): string;
  /** For a replay's timeline: who dies in a diff, while `players` have the seats. */
  deaths?(diff: Diff, players: Player[]): DeathLine[];
  /** For a replay's coordinates. */
  grid?(): Grid | undefined;
  /** The options that open a new solo round in the position on screen. */
  position?(): Options;
  destroy?(): void;
}

/** What `assets/games/<game>.js` exports. A `realtime` game moves by itself, so it pauses when its player is away. */
type GameModule = { createView(el: HTMLElement, host: ViewHost): View; realtime?: boolean };

/** What a file in `assets/pages` exports as `open`. `signal` aborts when the player goes elsewhere. */
type Page = (main: HTMLElement, path: string[], signal: AbortSignal) => void | Promise<void>;

/** A piece of the page that is built once and then kept current. `beforeRemoval` can save what was typed into it. */
type Part = { el: HTMLElement; update?(): void; beforeRemoval?(): void };

/** What the parts around a board need. On a `projector` they show no controls. */
type Context = {
  session: Session;
  send: Send;
  ask?: Ask;
  projector?: boolean;
  /** Opens the dialog with the invite, the people and the door. */
  showPeople?(): void;
  /** Asks whether to leave the party, and does so. */
  leave?(): void;
};
