"""What dice are worth, and which of them may be kept."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from tenthousand.rules.ruleset import Rules

ALL_DICE = 6
SINGLES = {1: 100, 5: 50}

Dice = tuple[int, ...]


class Keep(NamedTuple):
    dice: Dice
    points: int


def points(dice: Iterable[int], rules: Rules) -> int | None:
    """The most that these dice score when kept together, or None if one of them cannot score."""
    counts = Counter(dice)
    by_face = [_points_for_face(face, count) for face, count in counts.items()]
    face_by_face = sum(by_face) if all(by_face) else 0
    return max(face_by_face, _points_for_all_six(sorted(counts.values()), rules)) or None


def legal_keeps(dice: Iterable[int], rules: Rules) -> tuple[Keep, ...]:
    """Every legal keep within these dice, fewest dice first. A roll with none is a farkle."""
    return _legal_keeps(tuple(sorted(dice)), rules)


def largest_keep(dice: Iterable[int], rules: Rules) -> Keep | None:
    """The keep of all the dice that score. It is unique: a union of legal keeps is legal."""
    keeps = legal_keeps(dice, rules)
    return keeps[-1] if keeps else None


def without(dice: Iterable[int], taken: Iterable[int]) -> Dice:
    """The sorted dice that remain when those in `taken` are removed, one for one."""
    remaining = sorted(dice)
    for face in taken:
        if face in remaining:
            remaining.remove(face)
    return tuple(remaining)


def _points_for_face(face: int, count: int) -> int:
    if count < 3:
        return SINGLES.get(face, 0) * count
    triple = 1_000 if face == 1 else 100 * face
    return triple << (count - 3)


def _points_for_all_six(shape: list[int], rules: Rules) -> int:
    match shape:
        case [1, 1, 1, 1, 1, 1]:
            return rules.straight
        case [2, 2, 2]:
            return rules.three_pairs
        case [2, 4] if rules.four_and_pair:
            return rules.three_pairs
        case [3, 3]:
            return rules.two_triples
    return 0


# There are 923 combinations of dice, so the cache holds about 17 rule sets in full.
@lru_cache(maxsize=16_384)
def _legal_keeps(dice: Dice, rules: Rules) -> tuple[Keep, ...]:
    return tuple(
        Keep(chosen, worth)
        for size in range(1, len(dice) + 1)
        for chosen in sorted(set(combinations(dice, size)))
        if (worth := points(chosen, rules))
    )
