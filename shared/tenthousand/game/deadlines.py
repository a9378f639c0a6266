"""The game's clock: when a turn or a briefing runs out."""

from typing import NamedTuple

from tenthousand.game.state import Seat, State, Turn
from tenthousand.rules.ruleset import Rules

BRIEFING_MS = 20_000
LONGEST_GRACE_MS = 20_000


class Deadline(NamedTuple):
    at_ms: int
    grace_ms: int  # how long the service must have been up before the deadline may be enforced


def grace_ms(rules: Rules) -> int:
    return min(LONGEST_GRACE_MS, rules.turn_seconds * 1000)


def for_new_turn(seat: Seat, rules: Rules, now_ms: int) -> int | None:
    if seat.bot is not None or not rules.turn_seconds:
        return None
    return now_ms + rules.turn_seconds * 1000


def after_roll(turn: Turn, rules: Rules, now_ms: int) -> int | None:
    """A roll lifts the time left to the grace, so that a lucky run is not punished."""
    if turn.deadline_ms is None:
        return None
    return max(turn.deadline_ms, now_ms + grace_ms(rules))


def pending(state: State) -> Deadline | None:
    if state.starts_by_ms is not None:
        return Deadline(state.starts_by_ms, BRIEFING_MS)
    if state.turn is not None and state.turn.deadline_ms is not None:
        return Deadline(state.turn.deadline_ms, grace_ms(state.rules))
    return None
