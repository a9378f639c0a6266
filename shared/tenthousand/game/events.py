"""The events of a table's log, format 1. Stored logs depend on these shapes: only add to them."""

from functools import cache
from typing import Literal

import msgspec

from tenthousand.rules.ruleset import Rules
from tenthousand.rules.scoring import Dice

FORMAT = 1

Mode = Literal["table", "match", "daily", "practice"]
By = Literal["person", "bot", "stand_in", "fallback"]
Absence = Literal["left", "timeouts", "idle"]
# A log may hold others, from a later release.
CLOSING_REASONS = ("abandoned", "idle", "revealed", "paused", "operator", "restored")


class Entry(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type"):
    """The fields that every event has. `chain.link` fills them in."""

    table: str = ""
    seq: int = 0
    at: str = ""
    hash: str = ""

    @property
    def type(self) -> str:
        return _tag_of(type(self))


@cache  # msgspec makes a new config each time that it is asked
def _tag_of(kind: type[Entry]) -> str:
    return str(kind.__struct_config__.tag)


class Played(Entry, frozen=True, kw_only=True):
    """Part of a move. Unless a person made it, it names the bot that did."""

    seat: int
    by: By
    bot: str | None = None
    bot_version: str | None = None
    solved_table: str | None = None


class TableOpened(Entry, frozen=True, tag="table_opened"):
    format: int
    mode: Mode
    preset: str
    rules: Rules
    commitment: str
    code: str | None
    day: str | None
    bot_pace_ms: int | None = None


class SeatTaken(Entry, frozen=True, tag="seat_taken"):
    seat: int
    guest: str | None
    bot: str | None


class SeatLeft(Entry, frozen=True, tag="seat_left"):
    seat: int
    reason: Literal["left", "removed"]


class HostChanged(Entry, frozen=True, tag="host_changed"):
    seat: int


class RulesChanged(Entry, frozen=True, tag="rules_changed"):
    rules: Rules


class BriefingStarted(Entry, frozen=True, tag="briefing_started"):
    deadline: str | None


class SeatReady(Entry, frozen=True, tag="seat_ready"):
    seat: int
    entropy: str | None


class GameStarted(Entry, frozen=True, tag="game_started"):
    seats: tuple[int, ...]
    first: int
    salt: str
    rules: Rules


class TurnStarted(Entry, frozen=True, tag="turn_started"):
    seat: int
    turn: int
    deadline: str | None


class Rolled(Played, frozen=True, tag="rolled"):
    turn: int
    roll: int
    dice: Dice
    deadline: str | None


class Kept(Played, frozen=True, tag="kept"):
    dice: Dice
    returned: Dice
    points: int
    at_stake: int
    hot_dice: bool


class Banked(Played, frozen=True, tag="banked"):
    points: int
    total: int


class HintGiven(Entry, frozen=True, tag="hint_given"):
    """What the hint said is not here, since others at the table could learn from it."""

    seat: int
    decision: int


class Farkled(Entry, frozen=True, tag="farkled"):
    seat: int
    lost: int


class TimedOut(Entry, frozen=True, tag="timed_out"):
    seat: int
    lost: int


class StandInStarted(Entry, frozen=True, tag="stand_in_started"):
    seat: int
    bot: str
    reason: Absence
    deadline: str | None  # of the turn under way, whoever's it is


class StandInEnded(Entry, frozen=True, tag="stand_in_ended"):
    seat: int
    deadline: str | None


class FinalRoundStarted(Entry, frozen=True, tag="final_round_started"):
    seat: int
    to_beat: int


class GameEnded(Entry, frozen=True, tag="game_ended"):
    winners: tuple[int, ...]
    totals: tuple[int, ...]
    seed: str | None


class TableClosed(Entry, frozen=True, tag="table_closed"):
    reason: str
    seed: str | None
    note: str | None = None  # an operator's own words


class TablePaused(Entry, frozen=True, tag="table_paused"):
    """It has no `deadline`, which a verifier that skips it would take for the turn's."""

    reason: str


class TableResumed(Entry, frozen=True, tag="table_resumed"):
    reason: str
    deadline: str | None


class Rematched(Entry, frozen=True, tag="rematched"):
    next: str


Event = (
    TableOpened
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
    | Rematched
)

_decoder: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
decode_event = _decoder.decode
