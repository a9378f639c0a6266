"""Rules as data: the two presets, and what a host may change."""

from collections.abc import Mapping
from typing import Literal

import msgspec

from tenthousand.refusal import Refusal

POINT_STEP = 50
LEAST_SEATS = 2


class Rules(msgspec.Struct, frozen=True, cache_hash=True):
    """Every rule. No field has a default, so changing a preset cannot change an old log."""

    target: int
    opening: int
    minimum_bank: int
    three_pairs: int
    straight: int
    two_triples: int
    four_and_pair: bool
    must_roll_hot_dice: bool
    stray_dice: Literal["return", "refuse"]
    turn_seconds: int
    hints: bool


class Preset(msgspec.Struct, frozen=True):
    rules: Rules
    most_seats: int
    most_people: int
    draws_first: bool


PRESETS = {
    "classic": Preset(
        Rules(
            target=10_000,
            opening=1_000,
            minimum_bank=0,
            three_pairs=1_500,
            straight=1_500,
            two_triples=0,
            four_and_pair=False,
            must_roll_hot_dice=False,
            stray_dice="return",
            turn_seconds=60,
            hints=False,
        ),
        most_seats=6,
        most_people=6,
        draws_first=True,
    ),
    "solo": Preset(
        Rules(
            target=10_000,
            opening=500,
            minimum_bank=0,
            three_pairs=1_000,
            straight=1_500,
            two_triples=0,
            four_and_pair=False,
            must_roll_hot_dice=False,
            stray_dice="refuse",
            turn_seconds=0,
            hints=True,
        ),
        most_seats=4,
        most_people=1,
        draws_first=False,
    ),
}


class Span(msgspec.Struct, frozen=True):
    """Whole numbers from `min` to `max` in steps of `step`, and those in `also`."""

    min: int
    max: int
    step: int = POINT_STEP
    also: tuple[int, ...] = ()

    def allows(self, value: object) -> bool:
        if type(value) is not int:
            return False
        return value in self.also or value in range(self.min, self.max + 1, self.step)

    def describe(self) -> str:
        kind = "a whole number" if self.step == 1 else f"a multiple of {self.step}"
        return " or ".join([*map(str, self.also), f"{kind} from {self.min} to {self.max}"])


class Choice(msgspec.Struct, frozen=True):
    """One of `choices`."""

    choices: tuple[bool | str, ...]

    def allows(self, value: object) -> bool:
        return isinstance(value, bool | str) and value in self.choices

    def describe(self) -> str:
        return " or ".join(msgspec.json.encode(choice).decode() for choice in self.choices)


RANGES: dict[str, Span | Choice] = {
    "target": Span(2_000, 20_000),
    "opening": Span(0, 2_000),
    "minimum_bank": Span(0, 1_000),
    "three_pairs": Span(500, 3_000),
    "straight": Span(500, 3_000),
    "two_triples": Span(0, 3_000),
    "four_and_pair": Choice((False, True)),
    "must_roll_hot_dice": Choice((False, True)),
    "stray_dice": Choice(("return", "refuse")),
    "turn_seconds": Span(5, 600, step=1, also=(0,)),
    "hints": Choice((False, True)),
}


def house_rules(preset: str, changes: Mapping[str, object]) -> Rules:
    """A preset's rules with a host's changes, or a refusal that names the bad one."""
    if preset not in PRESETS:
        raise Refusal("invalid", f"There is no preset {preset!r}. Choose {' or '.join(PRESETS)}.")
    for name, value in changes.items():
        if name not in RANGES:
            known = ", ".join(RANGES)
            raise Refusal("invalid", f"There is no rule {name!r}. The rules are {known}.")
        if not RANGES[name].allows(value):
            raise Refusal("invalid", f"The rule {name} must be {RANGES[name].describe()}.")
    return msgspec.structs.replace(PRESETS[preset].rules, **changes)
