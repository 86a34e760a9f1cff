// The server's messages and HTTP answers, from /schema.json and /openapi.json.
// Do not edit. To generate it again: cargo build && npm run types:server

export type Anything =
  | AdminRow
  | AdminRows
  | AdminScore
  | AdminStatus
  | Benched
  | Best
  | Board
  | BoardPage
  | BoardState
  | Boards
  | Cause
  | (Code & {})
  | Complaint
  | DailyChallenge
  | DailyChallenges
  | DailyResult
  | DailyStanding
  | DailyWinner
  | (Day & {})
  | Death
  | Details
  | Diff2048
  | DiffSnake
  | Dir
  | Error
  | ErrorCode
  | Fate
  | Format
  | Game
  | Games
  | Health
  | (Id & {})
  | Identity
  | Invite
  | LanAddress
  | Level
  | Listing
  | LiveSession
  | LiveSessions
  | Me
  | Measure
  | Mode
  | (Moment & {})
  | NameFault
  | NodeHealth
  | Obstacle
  | Oddity
  | OptionSpec
  | OwnData
  | OwnGame
  | PartyView
  | Period
  | Play
  | Played
  | PlayedRound
  | PlayerList
  | Privacy
  | Profile
  | Progress
  | RatedStanding
  | Rating
  | Reason
  | RematchView
  | Reports
  | ResultDetails
  | RoundPlace
  | Rounds
  | Row
  | SeatResult
  | SeatView
  | SeriesProgress
  | SeriesStatus
  | ServerMessage
  | Sessions
  | Snake
  | Snapshot
  | Standing
  | Standings
  | State2048
  | StateSnake
  | Status
  | Tally
  | Twist
  | Unfinished
  | Unranked
  | FromClient;
/**
 * A time, written to the second in UTC.
 */
export type Moment = string;
export type Id = string;
/**
 * A reason to watch the replay.
 */
export type Oddity = "pace" | "pauses";
/**
 * A date in the server's time zone, as YYYY-MM-DD.
 */
export type Day = string;
/**
 * Whose leaderboard a score goes on.
 */
export type Board = "people" | "bots";
export type Period = "all" | "week" | "day";
export type Cause = "wall" | "self" | "body" | "head" | "left";
/**
 * A session's code
 */
export type Code = string;
/**
 * What a report is about.
 */
export type Complaint = "name" | "score";
export type Dir = "up" | "down" | "left" | "right";
/**
 * The kind of an error, for programs to act on.
 */
export type ErrorCode =
  | "bad_request"
  | "bad_name"
  | "bad_token"
  | "hello_first"
  | "no_such_session"
  | "not_found"
  | "not_in_session"
  | "not_seated"
  | "not_host"
  | "not_running"
  | "wrong_status"
  | "session_full"
  | "session_locked"
  | "removed"
  | "too_few_players"
  | "too_many_players"
  | "forbidden"
  | "rate_limited"
  | "server_full"
  | "unavailable"
  | "barred"
  | "sealed";
/**
 * Why a name is refused.
 */
export type NameFault = "invisible" | "too_long" | "abuse" | "web_address" | "generated";
export type Format = "json" | "csv";
/**
 * A rule that a host may change for one round.
 */
export type OptionSpec = {
  about: string;
  name: string;
} & (
  | {
      kind: "integer";
      max: number;
      min: number;
    }
  | {
      kind: "boolean";
    }
  | {
      kind: "text";
    }
  /**
   * Rows of whole numbers.
   */
  | {
      kind: "grid";
    }
);
/**
 * Why only this machine can open a link.
 */
export type Obstacle =
  /**
   * The server was started without `--lan`.
   */
  | "local"
  /**
   * The machine is on no network.
   */
  | "offline"
  /**
   * The server is in a container, and cannot see the address of the machine around it.
   */
  | "container";
/**
 * How well a built-in opponent plays.
 */
export type Level = "easy" | "strong";
export type Status = "waiting" | "countdown" | "running" | "paused" | "over";
export type SeriesStatus = "playing" | "paused" | "finished";
export type PlayerList = "newest" | "reset" | "bots" | "barred";
/**
 * Why a connection is no longer in a session.
 */
export type Reason = "left" | "replaced" | "removed" | "closed" | "crashed";
export type ServerMessage =
  | {
      build: string;
      player: Identity;
      protocol: number;
      token: string;
      type: "welcome";
    }
  | (Snapshot & {
      type: "snapshot";
    })
  /**
   * The game adds its own fields.
   */
  | {
      /**
       * The seats whose place has changed.
       */
      places?: [number, number][];
      seq: number;
      type: "diff";
    }
  | {
      /**
       * Time until a crowd's beat ends.
       */
      beat_left_ms?: number;
      countdown_ms?: number;
      next_ms?: number;
      /**
       * While that is 0, how much more play earns another.
       */
      next_pause_ms?: number;
      /**
       * How often a ranked round with a clock can still pause, and stay ranked.
       */
      pauses_left?: number;
      remaining_ms?: number;
      seq: number;
      status: Status;
      type: "status";
    }
  | {
      places?: [number, number][];
      players: SeatView[];
      seq: number;
      type: "players";
    }
  | {
      party: PartyView;
      seq: number;
      type: "party";
    }
  | {
      /**
       * Time until a crowd's beat ends.
       */
      beat_left_ms?: number;
      countdown_ms?: number;
      next_ms?: number;
      /**
       * While that is 0, how much more play earns another.
       */
      next_pause_ms?: number;
      /**
       * How often a ranked round with a clock can still pause, and stay ranked.
       */
      pauses_left?: number;
      remaining_ms?: number;
      replay?: Id;
      results: SeatResult[];
      seq: number;
      stored: boolean;
      /**
       * The round ran to its time limit.
       */
      time_up?: boolean;
      type: "over";
    }
  | {
      type: "blocked";
    }
  | {
      spectators: number;
      /**
       * In a crowd, how many are in each team.
       */
      teams?: number[];
      type: "audience";
      /**
       * How many are in line for a seat.
       */
      waiting?: number;
    }
  /**
   * Your place among those who wait for a seat, from 1.
   */
  | {
      place: number;
      type: "line";
    }
  /**
   * How a crowd's votes stand in this beat.
   */
  | {
      tallies: Tally[];
      type: "votes";
    }
  /**
   * How they stood at its end. The diffs of the moves follow.
   */
  | {
      tallies: Tally[];
      type: "beat";
    }
  | {
      reason: Reason;
      type: "left";
    }
  | {
      id: number | null;
      type: "pong";
    }
  | (Error & {
      type: "error";
    });
/**
 * Why a round goes on no board.
 */
export type Unranked = "options" | "private" | "pauses" | "crowd" | "rematch" | "practice";
export type FromClient =
  | {
      dir: "up" | "down" | "left" | "right";
      /**
       * Holds a Snake turn until this tick.
       */
      tick?: number;
      type: "move";
    }
  | {
      bot?: boolean;
      /**
       * `false` asks for a whole snapshot in place of each diff.
       */
      diffs?: boolean;
      name?: string;
      token?: string;
      type: "hello";
    }
  | {
      name: string;
      type: "rename";
    }
  | {
      game: string;
      mode?: string;
      options?: {
        [k: string]: unknown;
      };
      play?: boolean;
      private?: boolean;
      type: "create";
    }
  | {
      game: string;
      mode?: string;
      type: "match";
    }
  | {
      /**
       * The finished solo round whose rules and draws to play.
       */
      replay: string;
      type: "rematch";
    }
  | {
      session: string;
      type: "join";
    }
  | {
      session: string;
      type: "watch";
    }
  | {
      play: boolean;
      type: "sit";
    }
  | {
      type: "sync";
    }
  | {
      type: "leave";
    }
  | {
      id?: number;
      pause_after_ms?: number;
      type: "ping";
    }
  | {
      type: "pulse";
    }
  | {
      type: "start";
    }
  | {
      type: "pause";
    }
  | {
      countdown?: boolean;
      type: "resume";
    }
  | {
      game?: string;
      mode?: string;
      options?: {
        [k: string]: unknown;
      };
      reset?: boolean;
      type: "again";
    }
  | {
      /**
       * Clears the standings first.
       */
      reset?: boolean;
      rounds: number;
      /**
       * The same seed gives the same draws and seats in every round.
       */
      seed?: string;
      type: "series";
    }
  | {
      /**
       * A series goes on with its next round.
       */
      round_only?: boolean;
      type: "end";
    }
  | {
      /**
       * How well a built-in opponent plays.
       */
      level?: "easy" | "strong";
      type: "add_opponent";
    }
  | {
      player: string;
      type: "remove";
    }
  | {
      hide_code?: boolean;
      locked?: boolean;
      private?: boolean;
      type: "door";
    }
  | {
      /**
       * Everyone in the party goes by a generated name.
       */
      generated: boolean;
      type: "names";
    }
  | {
      player: string;
      type: "reset_name";
      /**
       * Gives the player their own name back.
       */
      undo?: boolean;
    }
  | {
      /**
       * `false` takes it down again.
       */
      show?: boolean;
      type: "podium";
    }
  | {
      type: "close";
    };

export interface AdminRow {
  barred: boolean;
  moved_to_bots: boolean;
  /**
   * When they last chose a name.
   */
  named_at: Moment | null;
  player: Identity;
  reports: Reports | null;
  /**
   * The name that was taken from them, until they choose another.
   */
  reset_name: string | null;
  score: AdminScore | null;
}
export interface Identity {
  id: Id;
  name: string;
}
/**
 * How often a row's name has been reported, and its score.
 */
export interface Reports {
  at: Moment;
  name: number;
  replay: Id;
  score: number;
}
export interface AdminScore {
  at: Moment;
  game: string;
  hidden: boolean;
  mode: string;
  /**
   * Null for a score from before they were kept.
   */
  play: Play | null;
  /**
   * In a list of top scores, its place on the board.
   */
  rank: number | null;
  ranked: boolean;
  replay: Id;
  score: number;
}
export interface Play {
  duration_ms: number;
  moves: number;
  odd: Oddity[];
  pauses: number;
}
export interface AdminRows {
  /**
   * Whether there is another page.
   */
  more: boolean;
  rows: AdminRow[];
}
export interface AdminStatus {
  /**
   * This node first.
   */
  nodes: NodeHealth[];
  /**
   * How many rows have been reported. Null if the store cannot be read.
   */
  reports: number | null;
  /**
   * The addresses of the nodes that did not answer.
   */
  silent_nodes: string[];
  store_bytes: number;
}
export interface NodeHealth {
  /**
   * By cause, since the node started.
   */
  refusals: {
    [k: string]: number;
  };
  sessions: number;
  sockets: number;
  /**
   * Writes that wait for the store.
   */
  store_backlog: number;
  store_failing: boolean;
}
export interface Benched {
  id: Id;
  name: string;
  play: boolean;
}
export interface Best {
  at: Moment;
  bot: boolean;
  /**
   * The day of a daily challenge.
   */
  date?: Day;
  details: Details;
  /**
   * How long the round was played, without its pauses. Scores from version 0.1.0 have none.
   */
  duration_ms?: number;
  game: string;
  mode: string;
  /**
   * It was played in a private party, so only the player is shown it.
   */
  private?: boolean;
  rank: number;
  ranked: boolean;
  replay: Id;
  score: number;
  /**
   * It is of today's daily challenge, so the replay opens only for its player.
   */
  sealed?: boolean;
  total: number;
}
/**
 * What a game adds to a score, by name.
 */
export interface Details {
  [k: string]: number;
}
export interface BoardPage {
  /**
   * The day of a daily challenge.
   */
  date?: Day;
  game: string;
  mode: string;
  period: Period;
  place?: number;
  /**
   * Its rows can be reported to the operator.
   */
  reportable: boolean;
  scores: Row[];
  /**
   * It is today's daily challenge, so each replay opens only for its own player.
   */
  sealed?: boolean;
  total: number;
}
export interface Row {
  at: Moment;
  details: Details;
  /**
   * How long the round was played, without its pauses. Scores from version 0.1.0 have none.
   */
  duration_ms?: number;
  player: Identity;
  rank: number;
  replay: Id;
  score: number;
}
export interface BoardState {
  /**
   * Rows, top first.
   */
  cells: number[][];
  score: number;
  seat: number;
}
export interface Boards {
  boards: BoardPage[];
}
export interface DailyChallenge {
  /**
   * The twist in one line.
   */
  about: string;
  game: string;
  /**
   * Who won on the day before.
   */
  last_winner?: DailyWinner;
  options: {
    [k: string]: unknown;
  };
  /**
   * With a token: how that round ended.
   */
  result?: DailyResult;
  /**
   * With a token: the session of its player's first round, while that is in progress.
   */
  session?: Code;
  /**
   * How many people are on its board.
   */
  total: number;
  twist: string;
}
export interface DailyWinner {
  player: Identity;
  replay: Id;
  score: number;
}
export interface DailyResult {
  at: Moment;
  bot: boolean;
  /**
   * The day of a daily challenge.
   */
  date?: Day;
  details: Details;
  /**
   * How long the round was played, without its pauses. Scores from version 0.1.0 have none.
   */
  duration_ms?: number;
  game: string;
  mode: string;
  /**
   * It was played in a private party, so only the player is shown it.
   */
  private?: boolean;
  ranked: boolean;
  replay: Id;
  score: number;
  /**
   * It is of today's daily challenge, so the replay opens only for its player.
   */
  sealed?: boolean;
  /**
   * Left out for a score that is on no board.
   */
  standing?: DailyStanding;
}
export interface DailyStanding {
  /**
   * The index in `spread` of this score.
   */
  band: number;
  /**
   * How many have a lower score.
   */
  beaten: number;
  rank: number;
  /**
   * How many scores are in each tenth of the way from nothing to the best one.
   */
  spread: number[];
  total: number;
}
export interface DailyChallenges {
  challenges: DailyChallenge[];
  date: Day;
  /**
   * The time until tomorrow's challenges.
   */
  next_ms: number;
  /**
   * With a token: on how many days in a row, up to today or yesterday, its player has played a challenge.
   */
  streak?: number;
  today: Day;
}
export interface Death {
  /**
   * The snake that was hit.
   */
  by?: number;
  cause: Cause;
  seat: number;
}
export interface Diff2048 {
  dir: Dir;
  finished?: boolean;
  score: number;
  seat: number;
  slides: [number, number, number, number][];
  /**
   * `[x, y, value]`
   */
  spawn: [number, number, number];
  won?: boolean;
}
export interface DiffSnake {
  died?: Death[];
  eaten?: [number, number][];
  food?: [number, number][];
  grew?: number[];
  spawned?: Snake[];
  /**
   * One letter per seat: `U`, `D`, `L`, `R`, or `.` where nothing moved.
   */
  steps: string;
  tick: number;
  tick_ms?: number;
}
export interface Snake {
  /**
   * Head first; empty while dead.
   */
  body: [number, number][];
  /**
   * Why it is dead.
   */
  died?: Fate;
  dir: Dir;
  score: number;
  seat: number;
}
/**
 * A [`Death`] as the state keeps it, for those who take no diffs.
 */
export interface Fate {
  /**
   * The snake that was hit.
   */
  by?: number;
  cause: Cause;
}
export interface Error {
  code: ErrorCode;
  /**
   * Only with `bad_name`.
   */
  fault?: NameFault;
  /**
   * The cause, in English.
   */
  message: string;
}
/**
 * A game's entry in the registry.
 */
export interface Game {
  about: string;
  /**
   * The names of the two numbers that go with each score.
   */
  details: [string, string];
  game: string;
  /**
   * The first is the default.
   */
  modes: Mode[];
  /**
   * It has built-in opponents.
   */
  opponents: boolean;
  options: OptionSpec[];
  title: string;
}
/**
 * A named set of rules with its own leaderboard.
 */
export interface Mode {
  about: string;
  /**
   * Set for a mode in which teams steer by vote: how long each vote is open, unless the host says otherwise.
   */
  beat_ms?: number;
  /**
   * Whether a player may take a seat in a running round.
   */
  late_entry: boolean;
  /**
   * Only a round's winner goes on the leaderboard. It is for modes in which the score does not decide the places.
   */
  lists_winner_only: boolean;
  max_seats: number;
  min_seats: number;
  mode: string;
  /**
   * Options of this mode alone, beside the game's.
   */
  options?: OptionSpec[];
  /**
   * The round's time limit.
   */
  seconds: number | null;
  /**
   * Only the daily challenge has any.
   */
  twists?: Twist[];
}
/**
 * One kind of day. A game's twists take turns.
 */
export interface Twist {
  /**
   * One line.
   */
  about: string;
  name: string;
}
export interface Games {
  games: Game[];
}
export interface Health {
  status: string;
}
export interface Invite {
  /**
   * The server's addresses, the likeliest first. Only a caller on its own machine is told them.
   */
  addresses: LanAddress[];
  /**
   * Why the link is not reachable.
   */
  obstacle: Obstacle | null;
  qr: string[];
  reachable: boolean;
  url: string;
}
/**
 * One of this machine's addresses.
 */
export interface LanAddress {
  /**
   * What the system calls the network adapter, such as `Wi-Fi`.
   */
  adapter: string;
  address: string;
}
/**
 * A public session, as `GET /sessions` shows it.
 */
export interface Listing {
  /**
   * It is counting down, or something has moved in the last ten seconds.
   */
  active: boolean;
  /**
   * It is active, and the runner-up is near the leader.
   */
  close: boolean;
  /**
   * How many newcomers can.
   */
  free_seats: number;
  game: string;
  matched: boolean;
  mode: string;
  /**
   * A newcomer can take a seat now.
   */
  open: boolean;
  players: SeatView[];
  session: Code;
  spectators: number;
  status: Status;
  /**
   * How many are in its teams, or in line for a seat.
   */
  unseated: number;
}
export interface SeatView {
  bot?: boolean;
  connected: boolean;
  id: Id;
  left?: boolean;
  name: string;
  opponent?: Level;
  /**
   * Out of the places and the results: removed by the host, or an opponent that gave way to a person.
   */
  removed?: boolean;
  seat: number;
  /**
   * A crowd steers it.
   */
  team?: boolean;
}
/**
 * Any session that someone is in, as `GET /admin/sessions` shows it.
 */
export interface LiveSession {
  game: string;
  /**
   * How many people and bots are in it.
   */
  members: number;
  mode: string;
  /**
   * The first few members.
   */
  players: Identity[];
  private: boolean;
  session: Code;
  spectators: number;
  status: Status;
}
export interface LiveSessions {
  /**
   * The largest first.
   */
  sessions: LiveSession[];
  /**
   * The addresses of the nodes whose sessions are missing.
   */
  silent_nodes: string[];
  total: number;
}
export interface Me {
  player: Identity;
  /**
   * How many unfinished rounds there are on all pages.
   */
  total: number;
  unfinished: Unfinished[];
}
/**
 * A solo round that `join` continues.
 */
export interface Unfinished {
  at: Moment;
  /**
   * In a daily challenge: its day, and whether this round is practice.
   */
  date?: Day;
  game: string;
  mode: string;
  /**
   * As in a snapshot, so without the seed.
   */
  options: {
    [k: string]: unknown;
  };
  practice?: boolean;
  /**
   * Whether it is on the draws of a replay.
   */
  rematch?: boolean;
  score: number;
  session: Code;
}
export interface Measure {
  name: string;
  /**
   * `null` beats any number.
   */
  value: number | null;
}
export interface OwnData {
  barred: boolean;
  /**
   * The name that is stored, even if the server shows only generated ones.
   */
  chosen_name: string | null;
  /**
   * Both lists are newest first, and paged together.
   */
  games: OwnGame[];
  moved_to_bots: boolean;
  named_at: Moment | null;
  /**
   * The offset of the next page. Null on the last.
   */
  next: number | null;
  player: Identity;
  /**
   * A name that the operator has taken away.
   */
  reset_name: string | null;
  unfinished: Unfinished[];
}
/**
 * All that is stored of one result. The moves are in its replay.
 */
export interface OwnGame {
  at: Moment;
  bot: boolean;
  /**
   * The day of a daily challenge.
   */
  date: Day | null;
  details: Details;
  duration_ms: number | null;
  game: string;
  /**
   * The operator has taken it off the boards.
   */
  hidden: boolean;
  mode: string;
  moves: number;
  party: Id | null;
  pauses: number;
  place: number | null;
  private: boolean;
  ranked: boolean;
  replay: Id;
  score: number;
  seat: number;
}
export interface PartyView {
  bench: Benched[];
  /**
   * Whoever opened the session. Any other host is standing in for them.
   */
  founder: Id | null;
  /**
   * Everyone goes by a generated name here.
   */
  generated_names?: boolean;
  /**
   * The last few who have left or been away for long, so that the host can still remove them.
   */
  gone?: Identity[];
  /**
   * Screens should not show the code.
   */
  hide_code?: boolean;
  host: Id | null;
  locked: boolean;
  matched: boolean;
  podium: boolean;
  private: boolean;
  /**
   * Those who go by a generated name here because the host has reset theirs.
   */
  reset_names?: Id[];
  rounds: number;
  /**
   * The series that is under way, or has just finished.
   */
  series?: SeriesProgress;
  solo: boolean;
  standings: Standing[];
}
export interface SeriesProgress {
  played: number;
  /**
   * How many the host asked for.
   */
  rounds: number;
  status: SeriesStatus;
}
export interface Standing {
  bot?: boolean;
  id: Id;
  name: string;
  opponent?: Level;
  place: number;
  points: number;
  /**
   * A crowd steers it.
   */
  team?: boolean;
  wins: number;
}
export interface Played {
  at: Moment;
  bot: boolean;
  /**
   * The day of a daily challenge.
   */
  date?: Day;
  details: Details;
  /**
   * How long the round was played, without its pauses. Scores from version 0.1.0 have none.
   */
  duration_ms?: number;
  game: string;
  mode: string;
  /**
   * It was played in a private party, so only the player is shown it.
   */
  private?: boolean;
  ranked: boolean;
  replay: Id;
  score: number;
  /**
   * It is of today's daily challenge, so the replay opens only for its player.
   */
  sealed?: boolean;
}
export interface PlayedRound {
  at: Moment;
  game: string;
  mode: string;
  /**
   * The best first.
   */
  places: RoundPlace[];
  replay: Id;
  /**
   * Its position in the list, from 1.
   */
  round: number;
}
export interface RoundPlace {
  bot?: boolean;
  id: Id;
  missed: number;
  name: string;
  opponent?: Level;
  place: number;
  score: number;
  seat: number;
}
export interface Privacy {
  /**
   * How to reach the operator, if they have said.
   */
  contact: string | null;
  /**
   * After so many days a round is dropped, unless it is someone's best. Null is never.
   */
  keep_days: number | null;
}
export interface Profile {
  bests: Best[];
  /**
   * Their first rounds of the daily challenges, on the last days on which they played one. The newest is first.
   */
  days: Played[];
  /**
   * On how many days they have played one: in all, and in a row up to today or yesterday.
   */
  days_played: number;
  player: Identity;
  recent: Played[];
  streak: number;
}
/**
 * How a solo round's score grew.
 */
export interface Progress {
  player: SeatView;
  /**
   * `[step, score]` at step 0, and at each step that changed the score.
   */
  scores: [number, number][];
  /**
   * How many moves or ticks the round had.
   */
  steps: number;
}
/**
 * A row of the standings with its statistics, which messages leave out to stay small.
 */
export interface RatedStanding {
  bot?: boolean;
  id: Id;
  mean_score: number;
  /**
   * How many moves lockstep made without them.
   */
  missed: number;
  name: string;
  opponent?: Level;
  place: number;
  points: number;
  rating: Rating;
  /**
   * How many rounds they have played.
   */
  rounds: number;
  /**
   * A crowd steers it.
   */
  team?: boolean;
  wins: number;
}
/**
 * 1000 is average. `low` and `high` are a 95% interval.
 */
export interface Rating {
  high: number;
  low: number;
  value: number;
}
/**
 * A solo round on the rules and draws of a stored one.
 */
export interface RematchView {
  original: Id;
  /**
   * How many moves or ticks this one has had. Each diff is one more.
   */
  step: number;
}
/**
 * A score's details, and any feat of a contest.
 */
export interface ResultDetails {
  [k: string]: number;
}
export interface Rounds {
  rounds: PlayedRound[];
  /**
   * How many there are on all pages.
   */
  total: number;
}
export interface SeatResult {
  /**
   * The leaderboard that the score is for, if any.
   */
  board: Board | null;
  details: ResultDetails;
  /**
   * In lockstep, how many ticks went by without its move.
   */
  missed?: number;
  place: number;
  points?: number;
  /**
   * What decided the place.
   */
  ranking?: [Measure, Measure];
  score: number;
  seat: number;
}
export interface Snapshot {
  /**
   * Time until a crowd's beat ends.
   */
  beat_left_ms?: number;
  /**
   * The length of a crowd's beat.
   */
  beat_ms?: number;
  countdown_ms?: number;
  /**
   * In a daily challenge: its day, and the name of that day's twist.
   */
  date?: Day;
  game: string;
  mode: string;
  next_ms?: number;
  /**
   * While that is 0, how much more play earns another.
   */
  next_pause_ms?: number;
  options: {
    [k: string]: unknown;
  };
  party?: PartyView;
  /**
   * How often a ranked round with a clock can still pause, and stay ranked.
   */
  pauses_left?: number;
  /**
   * Each seat's place, the best first, in a mode for several players.
   */
  places?: [number, number][];
  players: SeatView[];
  ranked: boolean;
  remaining_ms?: number;
  rematch?: RematchView;
  replay?: Id;
  results?: SeatResult[];
  seat: number | null;
  seq: number;
  session?: Code;
  spectators: number;
  /**
   * Its fields belong to the game.
   */
  state: {
    [k: string]: unknown;
  };
  status: Status;
  stored?: boolean;
  /**
   * In a crowd, the seat that you vote for.
   */
  team?: number;
  /**
   * In a crowd, how many are in each team.
   */
  teams?: number[];
  /**
   * The round ran to its time limit.
   */
  time_up?: boolean;
  twist?: string;
  /**
   * Why not.
   */
  unranked?: Unranked;
  /**
   * How many are in line for a seat.
   */
  waiting?: number;
}
/**
 * The votes for one seat.
 */
export interface Tally {
  down: number;
  left: number;
  /**
   * At the end of a beat: the direction that won, unless none could be played.
   */
  played?: Dir;
  right: number;
  seat: number;
  up: number;
}
export interface Sessions {
  sessions: Listing[];
  total: number;
}
export interface Standings {
  rounds: number;
  series?: SeriesProgress;
  standings: RatedStanding[];
}
export interface State2048 {
  boards: BoardState[];
  size: number;
}
export interface StateSnake {
  closes_at?: number;
  /**
   * They come back with half their score.
   */
  crash_halves?: boolean;
  food: [number, number][];
  height: number;
  margin?: number;
  /**
   * The dead come back after this many ticks. Without it, they stay out.
   */
  respawn_ticks?: number;
  snakes: Snake[];
  tick: number;
  tick_ms: number;
  width: number;
  wrap?: boolean;
}

export as namespace Server;
