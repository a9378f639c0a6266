"""Solve a duel: each player's win chance at the start of a turn, when both play their best."""

from collections.abc import Callable

import numpy as np

from tenthousand.strategy.solver.duel import Duel, taking_turns
from tenthousand.strategy.solver.throws import SIX, Floats, Ints
from tenthousand.strategy.solver.turn import roll_values

TOLERANCE = 1e-10
MOST_ROUNDS = 100

Progress = Callable[[int], None]


def solve(duel: Duel, advance: Progress = lambda _: None) -> Floats:
    """The table of `starts`. `advance` is called with the number of entries just finished."""
    ends = duel.ends(duel.chase())
    # Each solved entry is the first guess for its neighbours on the next diagonal.
    starts = np.full((duel.target + 1, duel.target + 1), 0.5)
    farkles = np.full_like(starts, 0.2)
    for mine, theirs in duel.diagonals():
        guess = starts[mine + 1, theirs] + starts[mine, theirs + 1] - starts[mine + 1, theirs + 1]
        wins, slopes = _solve_diagonal(
            duel, ends, mine, guess.clip(0, 1), farkles[mine, theirs + 1]
        )
        starts[mine, theirs], farkles[mine, theirs] = wins, slopes
        ends[theirs, mine] = 1 - wins
        advance(len(mine))
    return starts[:-1, :-1]


def best_turns(duel: Duel, ends: Floats, mine: Ints, theirs: Ints, farkle: Floats) -> Floats:
    """The solver's equation: what `starts` must be, given `ends` and the value of a farkle."""
    bank = duel.banking(ends, mine, theirs, farkle)
    return roll_values(duel.throws, bank, farkle)[0, SIX, :]


def _solve_diagonal(
    duel: Duel, ends: Floats, mine: Ints, wins: Floats, slopes: Floats
) -> tuple[Floats, Floats]:
    """Solve one diagonal by the secant method.

    A turn's value is nearly linear in the value of a farkle, with the chance of a farkle as its
    slope. A farkle is worth 1 minus the opponent's value at the swapped totals, so each entry is
    solved together with its swapped one.
    """
    theirs = mine[::-1]
    farkle = 1 - wins[::-1]
    values = best_turns(duel, ends, mine, theirs, farkle)
    for _ in range(MOST_ROUNDS):
        banked = values - slopes * farkle
        wins = taking_turns(banked, slopes, banked[::-1], slopes[::-1])
        (moved,) = np.nonzero(abs(1 - wins[::-1] - farkle) > TOLERANCE)
        if not len(moved):
            return wins, slopes
        new_farkle = 1 - wins[::-1][moved]
        new_values = best_turns(duel, ends, mine[moved], theirs[moved], new_farkle)
        slopes[moved] = (new_values - values[moved]) / (new_farkle - farkle[moved])
        farkle[moved], values[moved] = new_farkle, new_values
    raise ArithmeticError("the win chances did not settle")
