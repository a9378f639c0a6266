// The API's shapes, as far as the game uses them. docs/api.md and docs/log.md describe each field.
export {};

declare global {
  type Dice = number[];

  interface Rules {
    target: number;
    opening: number;
    minimum_bank: number;
    three_pairs: number;
    straight: number;
    two_triples: number;
    four_and_pair: boolean;
    must_roll_hot_dice: boolean;
    stray_dice: "return" | "refuse";
    turn_seconds: number;
    hints: boolean;
  }

  interface Presets {
    presets: Record<string, { rules: Rules; most_seats: number; most_people: number }>;
    bots: string[];
  }

  interface Guest {
    id: string;
    name: string;
    token: string;
  }

  interface NamedSeat {
    seat: number;
    name: string | null;
    bot: string | null;
  }

  interface Seat extends NamedSeat {
    guest: string | null;
    total: number;
    on_board: boolean;
    ready: boolean;
    stand_in: boolean;
  }

  interface Keep {
    dice: Dice;
    points: number;
    can_bank: boolean;
  }

  interface Turn {
    seat: number;
    decision: number;
    dice: Dice;
    at_stake: number;
    least_bank: number;
    keeps: Keep[];
    deadline: string | null;
    stand_in_from: string | null;
  }

  type Mode = "table" | "match" | "daily" | "practice";
  type Phase = "lobby" | "briefing" | "playing" | "paused" | "ended" | "closed";

  interface View {
    id: string;
    code: string | null;
    seq: number;
    mode: Mode;
    day: string | null;
    preset: string;
    rules: Rules;
    commitment: string;
    phase: Phase;
    now: string;
    host: number | null;
    starts_by: string | null;
    seats: Seat[];
    turn: Turn | null;
    to_beat: number | null;
    winners: number[] | null;
    rematch: string | null;
    waiting: boolean;
    closes_at: string | null;
    closed_as: string | null;
  }

  type LogEvent = { table: string; seq: number; at: string; hash: string } & (
    | { type: "table_opened"; mode: Mode; preset: string; commitment: string }
    | { type: "seat_ready"; seat: number; entropy: string | null }
    | { type: "game_started"; seats: number[]; first: number; salt: string; rules: Rules }
    | { type: "turn_started"; seat: number; turn: number }
    | { type: "rolled"; seat: number; dice: Dice }
    | {
        type: "kept";
        seat: number;
        dice: Dice;
        returned: Dice;
        points: number;
        at_stake: number;
        hot_dice: boolean;
      }
    | { type: "banked"; seat: number; points: number; total: number }
    | { type: "farkled" | "timed_out"; seat: number; lost: number }
    | { type: "hint_given" | "stand_in_started" | "stand_in_ended"; seat: number }
    | { type: "final_round_started"; seat: number; to_beat: number }
    | { type: "game_ended"; winners: number[]; seed: string | null }
    | { type: "table_closed"; seed: string | null; note?: string }
    | { type: "table_paused"; reason: string }
    | { type: "table_resumed"; reason: string }
    | { type: "seat_left"; seat: number; reason: string }
    | { type: "seat_taken"; seat: number; guest: string | null }
  );

  type Command = { type: string } & Record<string, unknown>;

  type Frame =
    | { type: "update"; events: LogEvent[]; table: View; command: string | null }
    | {
        type: "refused";
        command: string | null;
        code: string;
        detail: string;
        retry_after_ms?: number;
      }
    | { type: "presence"; seats: number[] }
    | { type: "heartbeat" };

  interface RatedMove {
    keep: Dice;
    then: "roll" | "bank";
    win_chance: number;
  }

  interface Hint extends RatedMove {
    reason: string;
    decision: number;
  }

  interface Decision {
    seq: number;
    decision: number;
    seat: number;
    by: string | null;
    turn: number;
    at_stake: number;
    dice: Dice;
    played: RatedMove | null;
    best: RatedMove;
    given_up: number;
  }

  interface Review {
    exact: boolean;
    seats: {
      seat: number;
      luck: number;
      error: number;
      gifts: number;
      start: number;
      result: number;
    }[];
    events: { seq: number; win_chances: number[] }[];
    decisions: Decision[];
  }

  interface ListedTable {
    id: string;
    mode: Mode;
    day: string | null;
    code: string | null;
    phase: Phase;
    seat: number;
    seats: NamedSeat[];
    winners: number[] | null;
  }

  interface Ticket {
    status: "none" | "waiting" | "matched";
    table: string | null;
    waiting: number;
    now: string;
    starts_by: string;
  }

  interface Day {
    day: string;
    seed: string | null;
    now: string;
    closes_at: string;
    reveals_at: string;
    practice_day: string | null;
  }

  interface Ranked {
    rank: number;
    name: string | null;
    won: boolean;
    turns: number;
    total: number;
    used_hints: boolean;
    you: boolean;
  }

  interface Ranking {
    players: number;
    entries: Ranked[];
    you: Ranked | null;
    note: string;
  }

  interface DailyHistory {
    streak: number;
    longest_streak: number;
    days: { day: string; table: string; phase: Phase; share: string | null }[];
  }

  /** Draws into `root` until `signal` says that the player has gone elsewhere. */
  type Page = (root: HTMLElement, signal: AbortSignal, name: string) => void | Promise<void>;
}
