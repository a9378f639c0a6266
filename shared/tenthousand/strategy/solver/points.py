"""Playing a turn for the most points."""

from functools import lru_cache

import numpy as np

from tenthousand.strategy.solver.terms import RULE_SETS
from tenthousand.strategy.solver.throws import SIX, Floats, Ints, Throws
from tenthousand.strategy.solver.turn import NOT_ALLOWED, Plan, overhang, roll_values

_HANDICAPS = np.linspace(0, 160, 33)


@lru_cache(maxsize=2 * RULE_SETS)
def most_points(throws: Throws, least_bank: int) -> Plan:
    def bank(stakes: Ints) -> Floats:
        return np.where(stakes < least_bank, NOT_ALLOWED, stakes)

    return Plan(throws, bank, 0, max(least_bank, _last_worth_rolling(throws)))


def handicap(throws: Throws, *, opening: int, minimum_bank: int) -> float:
    """The cost of not being on the board, in steps.

    It is the bonus for opening that would make an opening turn worth as much as any other turn.
    """
    if opening <= minimum_bank:
        return 0
    stakes = np.arange(max(opening, _last_worth_rolling(throws)) + 1 + overhang(throws))
    bank = np.where(stakes < opening, NOT_ALLOWED, stakes)[:, np.newaxis] + _HANDICAPS
    turns = roll_values(throws, bank, 0)[0, SIX]
    return float(np.interp(most_points(throws, minimum_bank).roll(0, SIX + 1), turns, _HANDICAPS))


def _last_worth_rolling(throws: Throws) -> int:
    """Past this stake one more roll loses more to farkles than it gains, and always will."""
    gains = np.zeros_like(throws.farkle)
    for kind in throws.kinds:
        gains[len(kind.example) - 1] += kind.chance * kind.options[-1].gain
    return int((gains / throws.farkle).max()) + 1
