"""The game of Busche and Neller's "Optimal Play of the Farkle Dice Game": single 1s, single 5s and
triples, with no opening and no final round.
"""

from collections import Counter
from functools import cache

from tenthousand.rules.scoring import SINGLES, Dice
from tenthousand.strategy.solver.duel import Duel
from tenthousand.strategy.solver.match import Believer, Habitual, bank_chances, play_match
from tenthousand.strategy.solver.points import most_points
from tenthousand.strategy.solver.solve import solve
from tenthousand.strategy.solver.terms import in_points, steps
from tenthousand.strategy.solver.throws import Floats, Kind, Option, Throws


def figures() -> str:
    duel = Duel(Throws.scored_by(_points), steps(10_000), final_round=False)
    starts = solve(duel)
    optimal = sum(play_match(duel, Believer(duel, starts), _most_points(duel))) / 2
    fairest = int(abs(starts[0] - 0.5).argmin())
    return (
        "Busche and Neller's game\n"
        f"  The starter's win chance        {starts[0, 0]:.9f}\n"
        f"  The fairest head start          {in_points(fairest)}\n"
        f"  Optimal against most points     {optimal:.7f}, an edge of {2 * optimal - 1:.4%}\n"
    )


def _points(dice: Dice) -> int | None:
    total = 0
    for face, count in Counter(dice).items():
        triples, singles = divmod(count, 3)
        if singles and face not in SINGLES:
            return None
        total += triples * (1_000 if face == 1 else 100 * face) + singles * SINGLES.get(face, 0)
    return total


def _most_points(duel: Duel) -> Habitual:
    """Plays for points, except that it banks a win at once."""
    plan = most_points(duel.throws, 0)

    @cache
    def for_points(stake: int, kind: Kind) -> tuple[Option, bool]:
        values = {}
        for option in reversed(kind.options):
            values[option, True] = plan.bank(stake + option.gain)
            values[option, False] = plan.roll(stake + option.gain, option.dice_to_throw)
        return max(values, key=values.__getitem__)

    @cache
    def banks(total: int) -> Floats:
        def choose(stake: int, kind: Kind) -> tuple[Option, bool]:
            wins = total + stake + kind.options[-1].gain >= duel.target
            return (kind.options[-1], True) if wins else for_points(stake, kind)

        return bank_chances(duel.throws, choose)

    return Habitual(duel.chase(), banks)
