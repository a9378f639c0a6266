"""What Expert loses by playing house rules on the nearest shipped table, computed exactly."""

from collections.abc import Callable
from functools import partial

from tenthousand.rules.ruleset import house_rules
from tenthousand.solved.files import SHIPPED, read_folder
from tenthousand.strategy.exact import player_for
from tenthousand.strategy.expert import Expert
from tenthousand.strategy.solver.duel import Duel
from tenthousand.strategy.solver.match import play_match
from tenthousand.strategy.solver.solved import Solved
from tenthousand.strategy.solver.terms import terms_of


def cost(**changes: int) -> str:
    rules = house_rules("classic", changes)
    terms = terms_of(rules)
    duel, perfect = Duel.under(terms), player_for("expert", rules, Expert([Solved.afresh(terms)]))
    nearest = Expert(read_folder(SHIPPED))
    lines = [" ".join(f"{name}={value}".lower() for name, value in changes.items())]
    for level in ("expert", "hard"):
        wins = sum(play_match(duel, player_for(level, rules, nearest), perfect)) / 2
        lines.append(f"  {level:7}wins {wins:.6f} against an Expert that has these rules solved")
    return "\n".join(lines) + "\n"


JOBS: list[Callable[[], str]] = [
    partial(cost, target=15_000),
    partial(cost, target=5_000),
    partial(cost, target=5_000, two_triples=2_500, four_and_pair=True, must_roll_hot_dice=True),
    partial(cost, target=5_000, three_pairs=3_000, straight=3_000, two_triples=3_000),
    partial(cost, target=5_000, minimum_bank=350),
    partial(cost, target=5_000, minimum_bank=1_000, opening=2_000),
]
