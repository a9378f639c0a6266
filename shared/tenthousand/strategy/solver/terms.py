"""The rules that affect strategy. Rule sets that agree on these share all solver results."""

from functools import lru_cache

from msgspec import Struct

from tenthousand.rules.ruleset import POINT_STEP, Rules, house_rules
from tenthousand.rules.scoring import points
from tenthousand.strategy.solver.throws import Throws

# How many sets of house rules each cache remembers.
RULE_SETS = 256


class Terms(Struct, frozen=True, cache_hash=True):
    """Unlike the rest of this package, these are in points and not in steps."""

    target: int
    opening: int
    minimum_bank: int
    three_pairs: int
    straight: int
    two_triples: int
    four_and_pair: bool
    must_roll_hot_dice: bool


@lru_cache(maxsize=RULE_SETS)
def terms_of(rules: Rules) -> Terms:
    values = {name: getattr(rules, name) for name in Terms.__struct_fields__}
    if rules.opening <= max(rules.minimum_bank, POINT_STEP):
        values["opening"] = 0  # every legal bank already meets this opening
    return Terms(**values)


def throws_of(terms: Terms) -> Throws:
    return _throws(
        three_pairs=terms.three_pairs,
        straight=terms.straight,
        two_triples=terms.two_triples,
        four_and_pair=terms.four_and_pair,
        must_roll_hot_dice=terms.must_roll_hot_dice,
    )


def steps(amount: int) -> int:
    return amount // POINT_STEP


def in_points(count: float) -> float:
    return count * POINT_STEP


@lru_cache(maxsize=RULE_SETS)
def _throws(**scoring: int) -> Throws:
    rules = house_rules("classic", scoring)
    return Throws.scored_by(
        lambda dice: points(dice, rules), must_roll_hot_dice=rules.must_roll_hot_dice
    )
