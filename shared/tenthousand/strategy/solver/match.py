"""The exact result of a duel between two ways of playing, with no dice thrown."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from tenthousand.rules.scoring import ALL_DICE
from tenthousand.strategy.solver.duel import Duel, taking_turns
from tenthousand.strategy.solver.solve import Progress
from tenthousand.strategy.solver.throws import SIX, Floats, Ints, Kind, Option, Throws
from tenthousand.strategy.solver.turn import roll_values

_NEGLIGIBLE = 1e-14
_EPSILON = 2.0**-28


class Turns(NamedTuple):
    """For each of many turns, the chance that it banks and goes on to win, and that it farkles."""

    banked: Floats
    farkles: Floats


class Player(Protocol):
    @property
    def chase(self) -> Floats:
        """The share of the win that this player's last turn gets, by deficit."""

    def turns(self, ends: Floats, mine: Ints, theirs: Ints) -> Turns: ...


def play_match(
    duel: Duel, first: Player, second: Player, advance: Progress = lambda _: None
) -> tuple[float, float]:
    """The first player's win chance if they start, and if the second does."""
    my_ends, their_ends = duel.ends(second.chase), duel.ends(first.chase)
    for mine, theirs in duel.diagonals():
        me, them = first.turns(my_ends, mine, theirs), second.turns(their_ends, theirs, mine)
        their_ends[theirs, mine] = 1 - taking_turns(*me, *them)
        my_ends[mine, theirs] = 1 - taking_turns(*them, *me)
        advance(len(mine))
    return 1 - float(their_ends[0, 0]), float(my_ends[0, 0])


@dataclass(frozen=True)
class Habitual:
    """A player who takes no notice of the other's total until the final round."""

    chase: Floats
    banks: Callable[[int], Floats]  # for the player's own total, the chance of banking each stake

    def turns(self, ends: Floats, mine: Ints, theirs: Ints) -> Turns:
        banked, farkles = np.empty((2, len(mine)))
        for column, (total, other) in enumerate(zip(mine, theirs, strict=True)):
            chances = self.banks(int(total))
            totals = np.minimum(total + np.arange(len(chances)), len(ends) - 1)
            banked[column], farkles[column] = chances.dot(ends[totals, other]), 1 - chances.sum()
        return Turns(banked, farkles)


def bank_chances(throws: Throws, choose: Callable[[int, Kind], tuple[Option, bool]]) -> Floats:
    """The chance that a turn banks each stake, under a fixed strategy.

    `choose` takes a stake and a roll, and returns the keep and whether to bank.
    """
    rolling: defaultdict[int, list[float]] = defaultdict(lambda: [0.0] * ALL_DICE)
    rolling[0][SIX] = 1
    banks: defaultdict[int, float] = defaultdict(float)
    while rolling:
        reached = rolling.pop(stake := min(rolling))
        for kind in throws.kinds:
            if (chance := reached[len(kind.example) - 1] * kind.chance) > _NEGLIGIBLE:
                option, banking = choose(stake, kind)
                if banking:
                    banks[stake + option.gain] += chance
                else:
                    rolling[stake + option.gain][option.dice_to_throw - 1] += chance
    return np.array([banks[stake] for stake in range(max(banks) + 1)])


class Believer:
    """A player who makes the best move according to a table of `starts`.

    The table may have been solved for another opponent or for other rules.
    """

    def __init__(self, duel: Duel, starts: Floats) -> None:
        self.chase = duel.chase()
        self._duel = duel
        self._believed = duel.ends(self.chase, starts)

    def turns(self, ends: Floats, mine: Ints, theirs: Ints) -> Turns:
        # This finds the mean of a payoff under this player's strategy, by a numerical derivative.
        # Adding a tiny multiple of the payoff to the endings leaves the strategy as it is, so the
        # turn's value rises by that multiple of the mean. A few near-tied moves do change, and the
        # central difference cancels their effect.
        duel, farkle = self._duel, self._believed[mine, theirs]
        bank = duel.banking(self._believed, mine, theirs, farkle)
        true_values = ends[mine + np.arange(len(bank))[:, np.newaxis], theirs]

        def mean_of(if_banked: Floats | int, if_farkled: int) -> Floats:
            up, down = (
                roll_values(duel.throws, bank + step * if_banked, farkle + step * if_farkled)
                for step in (_EPSILON, -_EPSILON)
            )
            return (up[0, SIX, :] - down[0, SIX, :]) / (2 * _EPSILON)

        return Turns(mean_of(true_values, 0), mean_of(0, 1))
