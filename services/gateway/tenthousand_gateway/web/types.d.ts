// The API's types. `make specs` writes this file from the server's own: do not edit.

declare global {
  type Command = schemas.Command;
  type DailyHistory = schemas.History;
  type Day = schemas.Day;
  type Decision = schemas.Decision;
  type Dice = schemas.TurnView["dice"];
  type Frame = schemas.Frame;
  type Guest = schemas.NewGuest;
  type Hint = schemas.Advice;
  type Keep = schemas.KeepView;
  type ListedTable = schemas.ListedTable;
  type LogEvent = schemas.Event;
  type Mode = schemas.View["mode"];
  type NamedSeat = schemas.ListedSeat;
  type Presets = schemas.Presets;
  type Ranking = schemas.Ranking;
  type RatedMove = schemas.RatedMove;
  type Review = schemas.Review;
  type Rules = schemas.Rules;
  type Seat = schemas.SeatView;
  type Ticket = schemas.Search;
  type Turn = schemas.TurnView;
  type View = schemas.View;
}

export declare namespace schemas {
  /** A command's events, and the view. A repeated command gets its first attempt's events. */
  interface Accepted {
    events: Event[];
    table: View;
  }

  /** What changed a seat's win chance. `start + luck - error + gifts` equals `result`. */
  interface Account {
    seat: number;
    start: number;
    luck: number;
    own_luck: number;
    error: number;
    gifts: number;
    result: number;
  }

  /** For the host, in the lobby: seat a level, or an outside bot by its name. */
  interface AddBot {
    type: "add_bot";
    bot: string;
    id?: string | null;
  }

  /** Where other devices reach this service, or null if that is not configured. */
  interface Address {
    public_url: string | null;
  }

  /** A level's move and its reason. `moves` has every legal one, the best first. */
  interface Advice {
    keep: number[];
    then: "bank" | "roll";
    win_chance: number;
    farkle_chance: number;
    reason: string;
    exact: boolean;
    moves: RatedMove[];
    solved_table: string;
    decision: number | null;
  }

  /**
   * A position. `totals` starts with the mover and follows the order of play.
   *
   * `at_stake` is what was held before these `dice`. `level` is by default `expert`.
   */
  interface AdviceRequest {
    preset: "classic" | "solo";
    totals: number[];
    at_stake: number;
    dice: number[];
    rules?: RuleChanges | null;
    level?: "easy" | "medium" | "hard" | "expert" | null;
  }

  /** Keep these faces and bank. `decision` is the view's `turn.decision`. */
  interface Bank {
    type: "bank";
    decision: number;
    keep: number[];
    id?: string | null;
  }

  /** The `points` at stake were added to the seat's `total`. */
  interface Banked {
    type: "banked";
    table: string;
    seq: number;
    at: string;
    hash: string;
    points: number;
    total: number;
    seat: number;
    by: "bot" | "fallback" | "person" | "stand_in";
    bot?: string;
    bot_version?: string;
    solved_table?: string;
  }

  /** Keep these faces and bank. `decision` is the view's `turn.decision`. */
  interface BotBank {
    type: "bank";
    decision: number;
    keep: number[];
    id?: string | null;
    version?: string | null;
    solved_table?: string | null;
  }

  /** Why the fallback played in a bot's place. `code` is `late`, or a refusal's. */
  interface BotRefused {
    table: string;
    decision: number;
    code: string;
    detail: string;
  }

  /** A request for one move. In the view, `code` and each `guest` and `name` are null. */
  interface BotRequest {
    table: View;
  }

  /** Keep these faces and roll the rest. `decision` is the view's `turn.decision`. */
  interface BotRoll {
    type: "roll";
    decision: number;
    keep?: number[];
    id?: string | null;
    version?: string | null;
    solved_table?: string | null;
  }

  /**
   * The seats and rules are frozen.
   *
   * Play begins by `deadline`, which is null if only one person is seated.
   */
  interface BriefingStarted {
    type: "briefing_started";
    table: string;
    seq: number;
    at: string;
    hash: string;
    deadline: string | null;
  }

  /** Call a stand-in for the person to move. Allowed from the view's `turn.stand_in_from`. */
  interface CallStandIn {
    type: "call_stand_in";
    seat: number;
    id?: string | null;
  }

  /** One of `choices`. */
  interface Choice {
    choices: (boolean | string)[];
  }

  type Command =
    | Join
    | Leave
    | AddBot
    | RemoveSeat
    | SetRules
    | Start
    | Ready
    | Roll
    | Bank
    | CallStandIn
    | Rematch;

  interface DailyRequest {
    bot_pace_ms?: number;
  }

  /** A day of Today's game. `seed` is null until `reveals_at`. */
  interface Day {
    day: string;
    commitment: string;
    seed: string | null;
    now: string;
    closes_at: string;
    reveals_at: string;
    practice_day: string | null;
  }

  /** Today's game has begun. `commitment` is the SHA-256 of the day's seed. */
  interface DayOpened {
    day: string;
    commitment: string;
  }

  /** A day's seed is public, and its tables are no longer sealed. */
  interface DayRevealed {
    day: string;
    commitment: string;
    seed: string;
  }

  /**
   * A keep or a timeout, compared with the best move.
   *
   * `played` and `by` are null for a timeout.
   */
  interface Decision {
    seq: number;
    decision: number;
    seat: number;
    by: "bot" | "fallback" | "person" | "stand_in" | null;
    turn: number;
    totals: number[];
    at_stake: number;
    dice: number[];
    played: RatedMove | null;
    best: RatedMove;
    given_up: number;
    exact: boolean;
  }

  type Event =
    | TableOpened
    | SeatTaken
    | SeatLeft
    | HostChanged
    | RulesChanged
    | BriefingStarted
    | SeatReady
    | GameStarted
    | TurnStarted
    | Rolled
    | Kept
    | Banked
    | HintGiven
    | Farkled
    | TimedOut
    | StandInStarted
    | StandInEnded
    | FinalRoundStarted
    | GameEnded
    | TableClosed
    | TablePaused
    | TableResumed
    | Rematched;

  /** Nothing scored, and what was at stake is `lost`. */
  interface Farkled {
    type: "farkled";
    table: string;
    seq: number;
    at: string;
    hash: string;
    seat: number;
    lost: number;
  }

  /** This seat reached the target, and every other seat has one more turn. */
  interface FinalRoundStarted {
    type: "final_round_started";
    table: string;
    seq: number;
    at: string;
    hash: string;
    seat: number;
    to_beat: number;
  }

  interface FoundGame {
    id: string;
    code: string | null;
    mode: "daily" | "match" | "practice" | "table";
    preset: string;
    day: string | null;
    opened_at: string;
    finished_at: string | null;
    outcome: string;
    seats: FoundSeat[];
    winners: number[] | null;
  }

  /** A page of games, the newest first. `next` is the next page's `before`. */
  interface FoundGames {
    games: FoundGame[];
    next: string | null;
  }

  interface FoundSeat {
    seat: number;
    name: string | null;
    bot: string | null;
    total: number | null;
    guest: string | null;
  }

  type Frame =
    | UpdateFrame
    | RefusedFrame
    | HeartbeatFrame
    | PresenceFrame;

  /** `totals` are in the order of the seats. `seed` is null for a daily game. */
  interface GameEnded {
    type: "game_ended";
    table: string;
    seq: number;
    at: string;
    hash: string;
    winners: number[];
    totals: number[];
    seed: string | null;
  }

  /** Play begins with the seat `first`. `salt` goes into every throw. */
  interface GameStarted {
    type: "game_started";
    table: string;
    seq: number;
    at: string;
    hash: string;
    seats: number[];
    first: number;
    salt: string;
    rules: Rules;
  }

  interface Guest {
    id: string;
    name: string;
  }

  /** A name is one line of 1 to 32 characters after trimming, and is not all invisible. */
  interface GuestRequest {
    name: string;
  }

  interface Health {
    status: "alive" | "ready";
  }

  /** Sent after 5 s of silence, with the `seq` that this socket has reached. */
  interface HeartbeatFrame {
    type: "heartbeat";
    seq: number;
  }

  /**
   * A client's first frame. It needs `token` to send commands or to see a sealed table.
   *
   * `after` is the last `seq` that the client has. Without `after`, no past events are sent.
   */
  interface Hello {
    type: "hello";
    token?: string | null;
    after?: number | null;
  }

  /** A seat took a hint. The advice is not logged, since other players could learn from it. */
  interface HintGiven {
    type: "hint_given";
    table: string;
    seq: number;
    at: string;
    hash: string;
    seat: number;
    decision: number;
  }

  /** With a `decision`, a hint for any other is refused as `stale`. */
  interface HintRequest {
    decision?: number | null;
  }

  /** A guest's streaks, and a page of their daily games, the newest first. */
  interface History {
    streak: number;
    longest_streak: number;
    days: PlayedDay[];
    next: number | null;
  }

  /** The host left, and this seat is the new host. */
  interface HostChanged {
    type: "host_changed";
    table: string;
    seq: number;
    at: string;
    hash: string;
    seat: number;
  }

  /** Take a seat in the lobby, or take your seat back from a stand-in. */
  interface Join {
    type: "join";
    id?: string | null;
  }

  /** A legal keep of the dice on show. */
  interface KeepView {
    dice: number[];
    points: number;
    can_bank: boolean;
  }

  /**
   * Dice were set aside for `points`, which `at_stake` includes.
   *
   * `returned` are the chosen dice that did not score.
   */
  interface Kept {
    type: "kept";
    table: string;
    seq: number;
    at: string;
    hash: string;
    dice: number[];
    returned: number[];
    points: number;
    at_stake: number;
    hot_dice: boolean;
    seat: number;
    by: "bot" | "fallback" | "person" | "stand_in";
    bot?: string;
    bot_version?: string;
    solved_table?: string;
  }

  /** In the lobby, free your seat. After the start, hand it to a stand-in. */
  interface Leave {
    type: "leave";
    id?: string | null;
  }

  /** A seat at a listed table. `total` is null until the table finishes. */
  interface ListedSeat {
    seat: number;
    name: string | null;
    bot: string | null;
    total: number | null;
  }

  /** One of a guest's tables. `seat` is their own. */
  interface ListedTable {
    id: string;
    code: string | null;
    mode: "daily" | "match" | "practice" | "table";
    preset: string;
    day: string | null;
    phase: "briefing" | "closed" | "ended" | "lobby" | "paused" | "playing";
    opened_at: string;
    finished_at: string | null;
    closed_as: string | null;
    seat: number;
    seats: ListedSeat[];
    winners: number[] | null;
  }

  /** Each seat's chance of winning after an event, in the order of the review's `seats`. */
  interface Moment {
    seq: number;
    win_chances: number[];
    exact: boolean;
  }

  /** Keep the `token`: it is told only once. The `id` is public. */
  interface NewGuest {
    id: string;
    name: string;
    token: string;
  }

  interface OfferedPreset {
    rules: Rules;
    most_seats: number;
    most_people: number;
  }

  /**
   * A guest's daily game.
   *
   * `result` and `share` (a line of text to share) are null unless the game has ended.
   */
  interface PlayedDay {
    day: string;
    table: string;
    phase: "briefing" | "closed" | "ended" | "lobby" | "paused" | "playing";
    result: Result | null;
    share: string | null;
  }

  interface PracticeRequest {
    bot_pace_ms?: number;
    id?: string | null;
  }

  /** The seats whose guests have a socket open, at any gateway. It is not in the log. */
  interface PresenceFrame {
    type: "presence";
    seats: number[];
  }

  /** What a host may choose from: the presets, each rule's range, and the bots' levels. */
  interface Presets {
    presets: Record<string, OfferedPreset>;
    ranges: {
      target: Span;
      opening: Span;
      minimum_bank: Span;
      three_pairs: Span;
      straight: Span;
      two_triples: Span;
      four_and_pair: Choice;
      must_roll_hot_dice: Choice;
      stray_dice: Choice;
      turn_seconds: Span;
      hints: Choice;
    };
    bots: string[];
  }

  /**
   * An RFC 9457 problem. `code` is stable, and `detail` is for a player to read.
   *
   * `missing` comes with `below_minimum`, and `retry_after_ms` with `rate_limited`.
   */
  interface ProblemDocument {
    type: string;
    title: string;
    status: number;
    code: string;
    detail: string;
    missing?: number;
    retry_after_ms?: number;
  }

  /** A place in a day's ranking. For others' games, `table` is null until the reveal. */
  interface Ranked {
    won: boolean;
    turns: number;
    total: number;
    used_hints: boolean;
    rank: number;
    name: string | null;
    you: boolean;
    table: string | null;
  }

  /** A page of a day's ranking. `you` is the caller's entry, on whichever page it is. */
  interface Ranking {
    day: string;
    players: number;
    entries: Ranked[];
    next: number | null;
    you: Ranked | null;
    note: string;
  }

  /** A move, and the mover's chance of winning after it, from 0 to 1. */
  interface RatedMove {
    keep: number[];
    then: "bank" | "roll";
    win_chance: number;
  }

  /** Say that you are ready, with random `entropy` for the dice. Only the first `ready` counts. */
  interface Ready {
    type: "ready";
    entropy?: string | null;
    id?: string | null;
  }

  /** Why a command was refused. `command` is null for a hello, or a frame with no readable id. */
  interface RefusedFrame {
    type: "refused";
    command: string | null;
    code: string;
    detail: string;
    missing?: number;
    retry_after_ms?: number;
  }

  /** Open the rematch of an ended game, unless there is one. The view's `rematch` is its id. */
  interface Rematch {
    type: "rematch";
    id?: string | null;
  }

  /** A rematch was opened, at the table `next`. It follows `game_ended`. */
  interface Rematched {
    type: "rematched";
    table: string;
    seq: number;
    at: string;
    hash: string;
    next: string;
  }

  /** For the host, in the lobby: free a bot's or another person's seat. */
  interface RemoveSeat {
    type: "remove_seat";
    seat: number;
    id?: string | null;
  }

  interface Result {
    won: boolean;
    turns: number;
    total: number;
    used_hints: boolean;
  }

  /** The last line of a daily game's export, once its day is revealed. */
  interface RevealedSeed {
    table: string;
    seed: string;
  }

  /** Expert's review of an ended game. `costliest` holds the worst `decisions`, up to three. */
  interface Review {
    table: string;
    exact: boolean;
    note: string;
    solved_table: string;
    seats: Account[];
    costliest: Decision[];
    decisions: Decision[];
    events: Moment[];
  }

  /** Keep these faces and roll the rest. `decision` is the view's `turn.decision`. */
  interface Roll {
    type: "roll";
    decision: number;
    keep?: number[];
    id?: string | null;
  }

  /** Dice were thrown, and are listed as drawn. `roll` counts from 1 in each turn. */
  interface Rolled {
    type: "rolled";
    table: string;
    seq: number;
    at: string;
    hash: string;
    turn: number;
    roll: number;
    dice: number[];
    deadline: string | null;
    seat: number;
    by: "bot" | "fallback" | "person" | "stand_in";
    bot?: string;
    bot_version?: string;
    solved_table?: string;
  }

  /** The rules that are to differ from the preset. An unknown rule is refused. */
  interface RuleChanges {
    target?: number;
    opening?: number;
    minimum_bank?: number;
    three_pairs?: number;
    straight?: number;
    two_triples?: number;
    four_and_pair?: boolean;
    must_roll_hot_dice?: boolean;
    stray_dice?: "return" | "refuse";
    turn_seconds?: number | 0;
    hints?: boolean;
  }

  /** Every rule. No field has a default, so changing a preset cannot change an old log. */
  interface Rules {
    target: number;
    opening: number;
    minimum_bank: number;
    three_pairs: number;
    straight: number;
    two_triples: number;
    four_and_pair: boolean;
    must_roll_hot_dice: boolean;
    stray_dice: "refuse" | "return";
    turn_seconds: number;
    hints: boolean;
  }

  /** The host changed the rules. `rules` holds every value. */
  interface RulesChanged {
    type: "rules_changed";
    table: string;
    seq: number;
    at: string;
    hash: string;
    rules: Rules;
  }

  /** The state of a guest's ticket in Find a game. */
  interface Search {
    status: "matched" | "none" | "waiting";
    table: string | null;
    waiting?: number;
    now?: string;
    starts_by?: string;
  }

  /** A seat was freed, in the lobby. */
  interface SeatLeft {
    type: "seat_left";
    table: string;
    seq: number;
    at: string;
    hash: string;
    seat: number;
    reason: "left" | "removed";
  }

  /**
   * A person is ready.
   *
   * Their `entropy` goes into the salt. It is null if they gave none, and in a daily or practice
   * game.
   */
  interface SeatReady {
    type: "seat_ready";
    table: string;
    seq: number;
    at: string;
    hash: string;
    seat: number;
    entropy: string | null;
  }

  /** A person (`guest`) or a bot (`bot`, its level or name) sat down. The other is null. */
  interface SeatTaken {
    type: "seat_taken";
    table: string;
    seq: number;
    at: string;
    hash: string;
    seat: number;
    guest: string | null;
    bot: string | null;
  }

  /**
   * A seat.
   *
   * `guest` is null for a bot, and `bot` is null for a person. An erased guest has no `name`.
   */
  interface SeatView {
    seat: number;
    guest: string | null;
    name: string | null;
    bot: string | null;
    total: number;
    on_board: boolean;
    ready: boolean;
    stand_in: boolean;
  }

  /** For the host, in the lobby: apply `rules` to the preset, replacing any earlier changes. */
  interface SetRules {
    type: "set_rules";
    rules: RuleChanges;
    id?: string | null;
  }

  /** Whole numbers from `min` to `max` in steps of `step`, and those in `also`. */
  interface Span {
    min: number;
    max: number;
    step: number;
    also: number[];
  }

  /** The person has their seat back. `deadline` is that of the turn under way. */
  interface StandInEnded {
    type: "stand_in_ended";
    table: string;
    seq: number;
    at: string;
    hash: string;
    seat: number;
    deadline: string | null;
  }

  /** A bot now plays for this person. `deadline` is that of the turn under way. */
  interface StandInStarted {
    type: "stand_in_started";
    table: string;
    seq: number;
    at: string;
    hash: string;
    seat: number;
    bot: string;
    reason: "idle" | "left" | "timeouts";
    deadline: string | null;
  }

  /** For the host: freeze the seats and rules, and open the briefing. */
  interface Start {
    type: "start";
    id?: string | null;
  }

  /** The table finished without a result. `seed` is null for a daily game. */
  interface TableClosed {
    type: "table_closed";
    table: string;
    seq: number;
    at: string;
    hash: string;
    reason: string;
    seed: string | null;
    note?: string;
  }

  /** A log's first event. `commitment` is the SHA-256 of the table's seed. */
  interface TableOpened {
    type: "table_opened";
    table: string;
    seq: number;
    at: string;
    hash: string;
    format: number;
    mode: "daily" | "match" | "practice" | "table";
    preset: string;
    rules: Rules;
    commitment: string;
    code: string | null;
    day: string | null;
    bot_pace_ms?: number;
  }

  /**
   * An operator paused the game.
   *
   * This event has no `deadline` field, because a verifier that does not know the event would read
   * one as the turn's deadline.
   */
  interface TablePaused {
    type: "table_paused";
    table: string;
    seq: number;
    at: string;
    hash: string;
    reason: string;
  }

  /** `rules` holds what differs from the preset. `bots` lists levels and outside bots' names. */
  interface TableRequest {
    preset: "classic" | "solo";
    id?: string | null;
    rules?: RuleChanges | null;
    bots?: string[] | null;
    bot_pace_ms?: number;
  }

  /** An operator ended the pause. `deadline` is the turn's new one. */
  interface TableResumed {
    type: "table_resumed";
    table: string;
    seq: number;
    at: string;
    hash: string;
    reason: string;
    deadline: string | null;
  }

  /** A page of tables, the newest first. `next` is the next page's `offset`. */
  interface Tables {
    tables: ListedTable[];
    next: number | null;
  }

  /** The turn's deadline passed, and what was at stake is `lost`. */
  interface TimedOut {
    type: "timed_out";
    table: string;
    seq: number;
    at: string;
    hash: string;
    seat: number;
    lost: number;
  }

  /**
   * A turn began.
   *
   * `turn` counts this seat's turns. `deadline` is null for a bot, and at a table with no clock.
   */
  interface TurnStarted {
    type: "turn_started";
    table: string;
    seq: number;
    at: string;
    hash: string;
    seat: number;
    turn: number;
    deadline: string | null;
  }

  /**
   * The turn under way. Before its first roll, `dice` and `keeps` are empty.
   *
   * `decision` is the `seq` that a move answers. `kept` has the turn's keeps so far, and `at_stake`
   * their sum. `keeps` lists every legal keep, fewest dice first.
   */
  interface TurnView {
    seat: number;
    decision: number;
    dice: number[];
    kept: number[][];
    at_stake: number;
    least_bank: number;
    keeps: KeepView[];
    deadline: string | null;
    stand_in_from: string | null;
  }

  /**
   * New events, and the view after them. An update with no events may bring a guest's new name.
   *
   * On the socket that sent the command, `command` is that command's id. Otherwise it is null.
   */
  interface UpdateFrame {
    type: "update";
    events: Event[];
    table: View;
    command: string | null;
  }

  /**
   * A table as of event `seq`: enough to draw the whole screen without knowing the rules.
   *
   * Count down from `now`, the server's time. `starts_by` is when the briefing ends by itself, and
   * `closes_at` when the table closes if nothing happens. `waiting` means that every person has a
   * stand-in.
   */
  interface View {
    id: string;
    code: string | null;
    seq: number;
    mode: "daily" | "match" | "practice" | "table";
    preset: string;
    rules: Rules;
    phase: "briefing" | "closed" | "ended" | "lobby" | "paused" | "playing";
    commitment: string;
    host: number | null;
    now: string;
    starts_by: string | null;
    seats: SeatView[];
    turn: TurnView | null;
    to_beat: number | null;
    winners: number[] | null;
    rematch: string | null;
    day: string | null;
    waiting: boolean;
    closes_at: string | null;
    closed_as: string | null;
  }
}
