import pytest

from tenthousand.game.commands import Bank, Roll
from tests.support.games import FARKLE, classic, solo, types


def test_classic_keeps_four_of_a_kind_and_returns_the_pair():
    game = classic()
    game.roll("3 3 3 3 4 4")
    kept, _ = game.roll("1 2", keep="4 3 3 4 3 3")
    assert (kept.dice, kept.returned, kept.points) == ((3, 3, 3, 3), (4, 4), 600)
    assert not kept.hot_dice


def test_strays_are_returned_on_a_bank_too():
    game = classic(opening=0)
    game.roll("3 3 3 3 4 4")
    kept, banked, _ = game.bank("3 3 3 3 4 4")
    assert (kept.returned, banked.points) == ((4, 4), 600)


@pytest.mark.parametrize("move", [Roll, Bank])
def test_solo_refuses_strays(move):
    game = solo()
    game.roll("3 3 3 3 4 4")
    with game.refusing("stray_dice"):
        game.move(move(game.state.decision, (3, 3, 3, 3, 4, 4)))


@pytest.mark.parametrize(("table", "worth"), [(classic, 1500), (solo, 1000)])
def test_four_and_a_pair_can_count_as_three_pairs_and_hot_dice(table, worth):
    game = table(four_and_pair=True)
    game.roll("3 3 3 3 4 4")
    kept, _ = game.roll("1 2 3 4 6 6", keep="3 3 3 3 4 4")
    assert (kept.points, kept.hot_dice, kept.returned) == (worth, True, ())


def test_combinations_in_one_roll_add_up():
    game = classic()
    game.roll("1 2 3 5 5 5")
    assert game.roll("1 2", keep="1 5 5 5")[0].points == 600


@pytest.mark.parametrize("table", [classic, solo])
@pytest.mark.parametrize("chosen", ["3", "3 3", "2 4", ""])
def test_a_selection_with_no_scoring_die_is_refused_and_changes_nothing(table, chosen):
    game = table()
    game.roll("3 3 3 2 4 6")
    with game.refusing("nothing_scores"):
        game.roll("1 1 1 1 1", keep=chosen)
    assert game.view.turn.dice == (3, 3, 3, 2, 4, 6)
    assert game.roll("1 2 3", keep="3 3 3")[0].points == 300


def test_points_stay_at_stake_through_hot_dice():
    game = classic()
    game.roll("1 1 1 2 3 4")
    game.roll("5 5 5", keep="1 1 1")
    kept, rolled = game.roll("1 2 2 3 4 6", keep="5 5 5")
    assert (kept.hot_dice, rolled.roll) == (True, 3)
    assert game.view.turn.kept == ((1, 1, 1), (5, 5, 5))
    assert game.bank("1")[1].total == 1600


def test_dice_from_different_rolls_never_combine():
    game = classic(opening=0)
    game.roll("1 1 2 3 4 6")
    game.roll("1 2 3 4", keep="1 1")
    assert game.bank("1")[1].points == 300


@pytest.mark.parametrize("table", [classic, solo])
def test_three_pairs_is_never_a_farkle_and_must_be_kept_whole(table):
    game = table()
    assert types(game.roll("2 2 3 3 6 6")) == ["rolled"]
    assert [keep.dice for keep in game.view.turn.keeps] == [(2, 2, 3, 3, 6, 6)]


def test_the_opening_holds_for_the_first_bank_only():
    game = solo()
    game.roll("4 4 4 5 2 3")
    with game.refusing("below_minimum") as raised:
        game.bank("4 4 4 5")
    assert raised.value.problem.missing == 50
    assert game.view.turn.kept == ()
    game.roll("5 2", keep="4 4 4 5")
    assert game.bank("5")[1].total == 500
    game.roll(FARKLE)
    game.roll("5 2 2 3 3 4")
    assert game.bank("5")[1].total == 550


def test_the_minimum_bank_holds_for_every_bank():
    game = solo(opening=0, minimum_bank=300)
    for total in (300, 600):
        game.roll("3 3 3 1 2 4")
        assert game.view.turn.least_bank == 300
        with game.refusing("below_minimum") as raised:
            game.bank("1")
        assert raised.value.problem.missing == 200
        assert game.bank("3 3 3")[1].total == total
        game.roll(FARKLE)


def test_hot_dice_may_be_banked_unless_the_table_says_they_must_be_rolled():
    free, bound = classic(), classic(must_roll_hot_dice=True)
    for game in (free, bound):
        game.roll("1 1 1 5 5 5")
    assert free.bank("1 1 1 5 5 5")[1].total == 1500
    with bound.refusing("must_roll"):
        bound.bank("1 1 1 5 5 5")
    assert bound.bank("1 1 1 5 5")[1].total == 1100


def test_a_farkle_loses_the_stake_keeps_the_total_and_passes_the_turn():
    game = classic()
    game.score(1000)
    game.roll(FARKLE)
    game.roll("1 1 2 3 4 6")
    events = game.roll("2 3 4 6", keep="1 1")
    assert types(events) == ["kept", "rolled", "farkled", "turn_started"]
    assert (events[2].lost, game.view.seats[0].total, game.view.turn.seat) == (200, 1000, 1)


@pytest.mark.parametrize("chosen", ["6", "1 1", "1 5 5"])
def test_only_dice_on_show_can_be_kept(chosen):
    game = classic()
    game.roll("1 5 2 2 3 3")
    with game.refusing("not_on_show"):
        game.bank(chosen)


def test_nothing_can_be_kept_or_banked_before_the_first_roll():
    game = classic(opening=0)
    with game.refusing("not_on_show"):
        game.roll("1 1 1 1 1", keep="1")
    with game.refusing("must_roll"):
        game.bank("")


def test_a_move_is_checked_for_seat_then_staleness_then_turn_then_dice():
    game = classic()
    decision = game.state.decision
    for guest, move, code in [
        ("stranger", Roll(decision - 1, (6,)), "not_seated"),
        ("B", Roll(decision - 1, (6,)), "stale"),
        ("B", Roll(decision + 1, (6,)), "stale"),
        ("B", Roll(decision, (6,)), "not_your_turn"),
        ("A", Roll(decision, (6,)), "not_on_show"),
    ]:
        with game.refusing(code):
            game.send(guest, move)
