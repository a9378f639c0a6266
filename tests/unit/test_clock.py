import pytest

from tenthousand.game.commands import Ready, Start
from tenthousand.game.times import to_ms
from tests.support.games import FARKLE, Game, classic, solo, types


def seconds_left(game):
    return (to_ms(game.view.turn.deadline) - game.now_ms) / 1000


def test_a_timeout_comes_at_the_deadline_loses_the_stake_and_comes_once():
    game = classic()
    game.roll("1 1 2 3 4 6")
    game.roll("5 2 3 4", keep="1 1")
    assert game.wait(59.999) == ()
    timed_out, started = game.wait(0.001)
    assert (timed_out.seat, timed_out.lost, started.seat) == (0, 200, 1)
    assert seconds_left(game) == 60
    assert game.wait(0) == ()


@pytest.mark.parametrize(
    ("turn_seconds", "waited", "left"), [(60, 10, 50), (60, 55, 20), (8, 5, 8), (8, 0, 8)]
)
def test_a_roll_leaves_at_least_the_grace_time(turn_seconds, waited, left):
    game = classic(turn_seconds=turn_seconds)
    game.wait(waited)
    (rolled,) = game.roll("1 2 3 4 6 6")
    assert (seconds_left(game), rolled.deadline) == (left, game.view.turn.deadline)


def test_a_move_counts_until_the_timeout_is_committed():
    game = classic()
    game.now_ms += 90_000
    game.roll("1 2 3 4 6 6")
    assert (game.wait(0), seconds_left(game)) == ((), 20)


def test_neither_a_bot_nor_an_untimed_turn_has_a_deadline():
    timed, untimed = solo(turn_seconds=30), solo()
    timed.roll(FARKLE)
    for game in (timed, untimed):
        game.roll("1 2 3 4 6 6")
        assert (game.view.turn.deadline, game.wait(10**6)) == (None, ())


def test_a_briefing_for_several_people_ends_after_20_seconds():
    game = Game(people="AB")
    game.send("A", Start())
    game.send("A", Ready(entropy="c0ffee"))
    assert to_ms(game.view.starts_by) == game.now_ms + 20_000
    assert game.wait(19.999) == ()
    assert types(game.wait(0.001)) == ["game_started", "turn_started"]
    assert game.view.starts_by is None


def test_a_person_alone_with_bots_has_no_briefing_deadline():
    game = Game(bots=["easy"])
    game.send("A", Start())
    assert (game.view.starts_by, game.wait(600)) == (None, ())
