import pytest

from tenthousand.game.commands import Bank, Roll
from tenthousand.game.view import view_for_bots
from tenthousand.strategy.levels import easy, medium, move_of
from tenthousand.strategy.position import best_of, position_in
from tests.support.games import Game, classic, dice


def choice(level, game):
    move = move_of(level, view_for_bots(game.state, game.now_ms))
    assert move.decision == game.state.decision
    return type(move), move.keep


@pytest.mark.parametrize(
    ("level", "opening", "rolled", "then", "keep"),
    [
        (easy, 1000, "3 3 3 5 2 4", Roll, "3 3 3 5"),
        (easy, 0, "3 3 3 5 2 4", Bank, "3 3 3 5"),
        (easy, 0, "3 3 3 2 4 6", Bank, "3 3 3"),
        (easy, 0, "1 1 5 2 3 3", Roll, "1 1 5"),
        (easy, 0, "1 2 3 4 5 6", Bank, "1 2 3 4 5 6"),
        (medium, 0, "3 3 3 2 4 6", Roll, "3 3 3"),
        (medium, 0, "3 3 3 5 2 4", Bank, "3 3 3 5"),
        (medium, 0, "4 4 4 2 3 6", Bank, "4 4 4"),
        (medium, 500, "4 4 4 2 3 6", Roll, "4 4 4"),
        (medium, 0, "1 2 3 4 5 6", Roll, "1 2 3 4 5 6"),
    ],
)
def test_each_level_keeps_all_that_scores_and_banks_at_its_threshold(
    level, opening, rolled, then, keep
):
    game = classic(opening=opening)
    game.roll(rolled)
    assert choice(level, game) == (then, dice(keep))


def test_medium_rolls_on_with_four_dice_whatever_is_at_stake():
    game = classic()
    game.roll("1 2 3 4 5 6")
    game.roll("1 5 2 2 3 3", keep="1 2 3 4 5 6")
    assert choice(medium, game) == (Roll, (1, 5))


@pytest.mark.parametrize("level", [easy, medium])
def test_in_the_final_round_a_bot_banks_once_strictly_ahead_and_never_before(level):
    game = classic(target=2000)
    game.score(2000)
    game.roll("1 1 1 1 2 3")
    assert choice(level, game) == (Roll, (1, 1, 1, 1))
    game.roll("5 5", keep="1 1 1 1")
    assert choice(level, game) == (Bank, (5, 5))


def test_of_equally_good_moves_the_keep_with_more_points_is_taken_and_then_the_bank():
    game = classic(opening=0)
    game.roll("1 5 2 3 3 4")
    choices = position_in(game.state).choices()[::-1]
    assert best_of(choices, lambda _: 1)[:2] == ((1, 5), "bank")
    all_but_that = best_of(choices, lambda each: each[:2] != ((1, 5), "bank"))
    assert all_but_that[:2] == ((1, 5), "roll")


def test_a_bot_sees_no_names_guests_or_code():
    game = Game(people="AB", bots=["easy"]).begin()
    view = view_for_bots(game.state, game.now_ms)
    assert view.code is None
    assert {(seat.guest, seat.name) for seat in view.seats} == {(None, None)}
