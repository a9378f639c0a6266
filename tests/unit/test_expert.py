import json
from pathlib import Path

import msgspec
import numpy as np
import pytest

from tenthousand.rules.ruleset import house_rules
from tenthousand.strategy.advice import advise
from tenthousand.strategy.expert import PLANS, Expert
from tenthousand.strategy.hard import hard
from tenthousand.strategy.position import Position
from tenthousand.strategy.solver.terms import terms_of
from tests.support.bots import EXPERT, ODD_RULES, SHORT_RULES, TABLES, position, said, solved_for
from tests.support.plain_solver import last_turn, turn_value

POSITIONS = json.loads((Path(__file__).parents[1] / "data" / "positions.json").read_text())


@pytest.mark.parametrize("preset", ["classic", "solo"])
def test_advice_matches_every_reference_position(preset):
    cases = POSITIONS["presets"][preset]["positions"]
    assert len(cases) >= 30
    for case in cases:
        asked = position(case["totals"], case["at_stake"], " ".join(map(str, case["dice"])), preset)
        advice = advise(EXPERT, asked, EXPERT)
        best, second = case["best"], case["second"]
        assert (list(advice.keep), advice.then, advice.exact) == (best["keep"], best["then"], True)
        assert advice.win_chance == pytest.approx(best["win"], abs=1e-6)
        assert advice.moves[1].win_chance == pytest.approx(second["win"], abs=1e-6)


@pytest.mark.parametrize(
    ("totals", "at_stake", "rolled", "move"),
    [
        ((3000, 3000), 0, "1 5 2 3 3 4", "1 roll"),
        ((3000, 3000), 200, "1 5 3 4", "1 5 bank"),
        ((0, 3000), 400, "1 3 4", "1 roll"),
        ((9950, 9950), 300, "1 3", "1 bank"),  # Hard ignores the target
        ((9700, 10_100), 300, "1 3", "1 roll"),  # it never banks for a tie
        ((9700, 10_100), 300, "1 5", "1 5 bank"),
        ((9950, 10_000), 0, "1 1 5 2 3 3", "1 1 5 bank"),  # the winning bank with the most points
    ],
)
def test_hard(totals, at_stake, rolled, move):
    assert said(hard(position(totals, at_stake, rolled))) == move


def test_in_the_final_round_expert_builds_a_margin_only_against_seats_still_to_play():
    assert said(EXPERT(position((9950, 10_000, 9900), 0, "1 2 2 3 3 4"))) == "1 bank"
    assert said(EXPERT(position((9950, 9900, 10_000), 0, "1 2 2 3 3 4"))) == "1 roll"
    assert said(EXPERT(position((9950, 1000, 10_000), 0, "1 2 2 3 3 4"))) == "1 bank"


def test_a_tie_among_three_is_worth_a_third():
    two, three = (position((9700, 10_050, other), 300, "2 5") for other in (10_000, 10_050))
    assert [EXPERT.win_chance(each, EXPERT(each)) for each in (two, three)] == [0.5, 1 / 3]


def test_with_one_seat_still_to_play_the_final_round_is_exact():
    rules = house_rules("classic", {})

    def banked(points):
        total = 9_000 + points
        if total == 10_200:  # the last seat then needs a win, or takes a third
            return (1 - last_turn(rules, 1 / 3)(total - 9_600)) / 2
        return (total > 10_200) * (1 - last_turn(rules)(total - 9_600))

    asked = Position(rules, (9_000, 9_600, 10_200), 0, ())
    wanted = turn_value(rules, 0, banked, 0, 20_000)(0, 6)
    assert EXPERT.is_exact(asked)
    assert EXPERT.win_chance(asked, EXPERT(asked)) == pytest.approx(wanted, abs=1e-9)


def test_a_win_chance_that_is_called_exact_under_house_rules_is_exact():
    own = Expert([solved_for(SHORT_RULES)])
    for totals, exact in [((300, 1_950), True), ((1_500, 350), True), ((0, 500), False)]:
        asked = Position(SHORT_RULES, totals, 0, ())
        borrowed, solved = (each.win_chance(asked, each(asked)) for each in (EXPERT, own))
        assert (EXPERT.is_exact(asked), own.is_exact(asked)) == (exact, True)
        assert borrowed == pytest.approx(solved, abs=1e-6 if exact else 0.01)


@pytest.mark.parametrize(
    ("totals", "rules"),
    [
        ((3000, 3000, 3000), {}),
        ((3000, 3000), {"target": 20_000}),
        ((3000, 3000), {"straight": 2_000}),
        ((3000, 3000, 3000, 10_000), {}),
    ],
)
def test_an_estimate_is_not_called_exact(totals, rules):
    assert not EXPERT.is_exact(position(totals, 0, "", **rules))


@pytest.mark.xdist_group("solved_for")
def test_the_nearest_table_is_chosen_by_how_the_dice_score():
    expert = Expert([*TABLES, solved_for(ODD_RULES)])

    def nearest(preset, **rules):
        return expert.outlook(house_rules(preset, rules)).solved.terms

    assert nearest("classic", three_pairs=750) == terms_of(house_rules("solo", {}))
    assert nearest("solo", three_pairs=2_000).three_pairs == 1_500
    assert nearest("classic", target=2_000, turn_seconds=5).target == 10_000
    longer = {**msgspec.to_builtins(ODD_RULES), "target": 5_000}
    assert nearest("classic", **longer).target == 10_000  # not a table with a lower target
    assert expert.outlook(ODD_RULES).solved.terms == terms_of(ODD_RULES)


@pytest.mark.parametrize("target", [2_000, 10_000, 20_000])
def test_on_a_borrowed_table_a_higher_total_is_worth_more_until_near_the_target(target):
    outlook = EXPERT.outlook(house_rules("classic", {"target": target, "straight": 3_000}))
    totals = np.arange(target // 50 - 20)
    for other in totals[::19]:
        assert (np.diff(outlook.before_final_round(totals, [other])) >= -1e-7).all()


@pytest.mark.parametrize("level", [hard, EXPERT])
@pytest.mark.parametrize("must_roll", [False, True])
def test_a_huge_stake_is_banked(level, must_roll):
    asked = position((5000, 5000), 90_000, "1 5", must_roll_hot_dice=must_roll)
    assert said(level(asked)) == ("1 bank" if must_roll else "1 5 bank")


def test_memory_for_plans_is_bounded():
    expert = Expert(TABLES)
    for step in range(PLANS + 50):
        expert(position((9950, 10_000, 50 * step % 10_000, step // 200 * 50), 0, "1 2 2 3 3 4"))
    assert expert._plans.cache_info()[1:] == (PLANS + 50, PLANS, PLANS)
