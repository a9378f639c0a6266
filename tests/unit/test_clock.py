import pytest

from tenthousand.bus.uptime import Uptime
from tenthousand.game.commands import Ready, Start
from tenthousand.game.deadlines import Deadline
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


class Owner:
    """A table's owner from second 0 on, with a turn that is due at second 60."""

    def __init__(self):
        self.now_s = 0
        self.uptime = Uptime(lambda: round(self.now_s * 1000), lambda: self.now_s)

    def serve(self, start_s, end_s):
        for self.now_s in range(start_s, end_s + 1):
            self.uptime.record_heartbeat()

    def put_off_until_s(self, *, now_s=None, held_since_s=0):
        self.now_s = now_s or self.now_s
        due_ms = self.uptime.put_off_until(Deadline(60_000, 20_000), held_since_s * 1000)
        return due_ms and due_ms / 1000


def test_with_unbroken_service_a_deadline_is_enforced_on_time():
    owner = Owner()
    owner.serve(0, 59)
    assert owner.put_off_until_s() == 60
    owner.serve(60, 60)
    assert owner.put_off_until_s() is None


@pytest.mark.parametrize(("back_at_s", "expected"), [(55, None), (56, 76)])
def test_only_a_break_of_over_five_seconds_restarts_the_grace(back_at_s, expected):
    owner = Owner()
    owner.serve(0, 50)
    owner.serve(back_at_s, 60)
    assert owner.put_off_until_s() == expected


def test_an_outage_that_begins_just_before_the_deadline_costs_no_turn():
    owner = Owner()
    owner.serve(0, 58)
    for now_s in (60, 62, 64, 170):
        assert owner.put_off_until_s(now_s=now_s) > now_s
    owner.serve(180, 199)
    assert owner.put_off_until_s() == 200
    owner.serve(200, 200)
    assert owner.put_off_until_s() is None


def test_a_new_lease_restarts_the_grace():
    owner = Owner()
    owner.serve(0, 60)
    assert owner.put_off_until_s(held_since_s=55) == 75
