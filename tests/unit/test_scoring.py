import json
from itertools import product
from pathlib import Path

import pytest

from tenthousand.refusal import Refusal
from tenthousand.rules.ruleset import PRESETS, house_rules
from tenthousand.rules.scoring import legal_keeps, points
from tests.support.games import dice

REFERENCE = json.loads((Path(__file__).parents[1] / "data" / "scoring.json").read_text())


@pytest.mark.parametrize("preset", PRESETS)
def test_every_set_of_dice_scores_as_the_reference_says(preset):
    rules, sets = PRESETS[preset].rules, REFERENCE["presets"][preset]["multisets"]
    assert len(sets) == 923
    for expected in sets:
        keeps = legal_keeps(expected["dice"], rules)
        assert expected == {
            "dice": expected["dice"],
            "points": points(expected["dice"], rules),
            "farkle": not keeps,
            "best": max((keep.points for keep in keeps), default=0),
        }


@pytest.mark.parametrize(("thrown", "farkles"), [*enumerate([4, 16, 60, 204, 600, 1080], 1)])
def test_the_number_of_throws_that_farkle(thrown, farkles):
    throws = product(range(1, 7), repeat=thrown)
    assert sum(not legal_keeps(each, PRESETS["classic"].rules) for each in throws) == farkles


@pytest.mark.parametrize(
    ("kept", "changes", "worth"),
    [
        ("2 2 2 3 3 3", {}, 500),
        ("2 2 2 3 3 3", {"two_triples": 2500}, 2500),
        ("1 1 1 6 6 6", {"two_triples": 1500}, 1600),
        ("2 2 2 2 2 2", {"two_triples": 2500}, 1600),
        ("3 3 3 3 4 4", {}, None),
        ("3 3 3 3 4 4", {"four_and_pair": True}, 1500),
        ("1 1 1 1 5 5", {"four_and_pair": True}, 2100),
        ("2 2 2 2 2 2", {"four_and_pair": True, "three_pairs": 3000}, 1600),
        ("1 1 5 5 6 6", {"three_pairs": 750}, 750),
        ("1 2 3 4 5 6", {"straight": 3000}, 3000),
    ],
)
def test_a_keep_is_worth_its_best_reading_under_house_rules(kept, changes, worth):
    assert points(dice(kept), house_rules("classic", changes)) == worth


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [
        ("target", 2000, 20000),
        ("opening", 0, 2000),
        ("minimum_bank", 0, 1000),
        ("three_pairs", 500, 3000),
        ("straight", 500, 3000),
        ("two_triples", 0, 3000),
    ],
)
def test_points_in_a_rule_are_multiples_of_50_within_its_range(name, least, most):
    for value in (least, least + 50, most):
        assert getattr(house_rules("solo", {name: value}), name) == value
    for value in (least - 50, least + 25, most + 50, str(most), float(most), False, None, [most]):
        with pytest.raises(
            Refusal, match=f"{name} must be a multiple of 50 from {least} to {most}"
        ):
            house_rules("solo", {name: value})


def test_the_clock_is_off_or_from_5_to_600_seconds():
    for value in (0, 5, 7, 600):
        assert house_rules("classic", {"turn_seconds": value}).turn_seconds == value
    for value in (-1, 1, 4, 601):
        with pytest.raises(Refusal, match="0 or a whole number from 5 to 600"):
            house_rules("classic", {"turn_seconds": value})


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"hints": 1}, "false or true"),
        ({"four_and_pair": "true"}, "false or true"),
        ({"stray_dice": "keep"}, '"return" or "refuse"'),
        ({"stray_dice": {}}, '"return" or "refuse"'),
        ({"tagret": 5000}, "no rule 'tagret'"),
    ],
)
def test_a_bad_rule_is_named(changes, cause):
    with pytest.raises(Refusal, match=cause):
        house_rules("classic", changes)


@pytest.mark.parametrize(
    ("name", "classic", "solo"),
    [
        ("target", 10_000, 10_000),
        ("opening", 1000, 500),
        ("minimum_bank", 0, 0),
        ("three_pairs", 1500, 1000),
        ("straight", 1500, 1500),
        ("two_triples", 0, 0),
        ("four_and_pair", False, False),
        ("must_roll_hot_dice", False, False),
        ("stray_dice", "return", "refuse"),
        ("turn_seconds", 60, 0),
        ("hints", False, True),
    ],
)
def test_the_presets(name, classic, solo):
    assert [getattr(PRESETS[each].rules, name) for each in ("classic", "solo")] == [classic, solo]
