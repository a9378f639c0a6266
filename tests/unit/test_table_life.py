import pytest

from tenthousand.game import commands as c
from tenthousand.game.opening import daily_lineup, rematch_lineup
from tenthousand.game.times import to_ms
from tests.support.games import FARKLE, SEED, Game, classic, solo, types

HOUR, DAY = 3600, 86_400


def seated(game):
    return {seat.seat: seat.guest or seat.bot for seat in game.view.seats}


def seconds_left(game):
    return (to_ms(game.view.turn.deadline) - game.now_ms) / 1000


def test_seat_numbers_never_shift_and_a_freed_one_is_used_again():
    game = Game(people="ABC")
    game.send("A", c.AddBot("hard"))
    game.send("A", c.RemoveSeat(1))
    assert seated(game) == {0: "A", 2: "C", 3: "hard"}
    game.send("D", c.Join())
    assert seated(game)[1] == "D"


def test_a_game_is_played_around_empty_seats():
    game = Game(people="ABCD", target=2000)
    game.send("A", c.RemoveSeat(2))
    game.send("A", c.Leave())
    game.people = "BD"
    game.begin(first=3).score(2000)
    ended = game.roll(FARKLE)[-1]
    assert (ended.winners, ended.totals) == ((3,), (0, 2000))


def test_the_rules_that_are_set_replace_all_changes_and_are_played():
    game = Game(people="AB", target=2000)
    assert types(game.send("A", c.SetRules({"opening": 500}))) == ["rules_changed"]
    assert game.send("A", c.SetRules({"opening": 500})) == ()
    started = next(event for event in game.begin().log if event.type == "game_started")
    assert (started.rules.opening, started.rules.target) == (500, 10_000)


@pytest.mark.parametrize("command", [c.AddBot("easy"), c.RemoveSeat(1), c.SetRules({})])
def test_only_the_host_arranges_a_table_and_only_in_the_lobby(command):
    game = Game(people="AB")
    for guest, code in (("B", "not_host"), ("Z", "not_seated")):
        with game.refusing(code):
            game.send(guest, command)
    game.send("A", c.Start())
    with game.refusing("wrong_phase"):
        game.send("A", command)


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (c.AddBot("a.>"), "invalid"),
        (c.AddBot("easy"), "table_full"),
        (c.RemoveSeat(0), "invalid"),
        (c.RemoveSeat(9), "invalid"),
        (c.SetRules({"target": 1}), "invalid"),
    ],
)
def test_what_a_host_may_not_do(command, code):
    game = Game("solo", bots=["easy"] * 3)
    with game.refusing(code):
        game.send("A", command)


def test_the_longest_seated_person_becomes_host_and_the_last_one_out_closes_the_table():
    game = Game(people="ABC", bots=["easy"])
    game.send("B", c.Leave())
    game.send("D", c.Join())  # in a lower seat than C
    assert types(game.send("A", c.Leave())) == ["seat_left", "host_changed"]
    assert seated(game)[game.view.host] == "C"
    game.send("C", c.Leave())
    closed = game.send("D", c.Leave())[-1]
    assert (closed.reason, closed.seed) == ("abandoned", SEED.hex())


def test_whoever_leaves_the_briefing_keeps_nobody_waiting():
    game = Game(people="AB")
    game.send("A", c.Start())
    game.send("B", c.Ready())
    events = types(game.send("A", c.Leave()))
    assert events == ["stand_in_started", "host_changed", "game_started", "turn_started"]


def test_a_stand_in_plays_on_from_the_same_dice_and_the_person_must_join_to_move():
    game = classic()
    game.roll("1 1 2 3 4 6")
    game.send("A", c.Leave())
    assert game.send("A", c.Leave()) == ()
    turn = game.view.turn
    assert (game.state.bot_to_move, turn.dice, turn.deadline) == (
        "medium",
        (1, 1, 2, 3, 4, 6),
        None,
    )
    with game.refusing("not_your_turn"):
        game.send("A", c.Roll(turn.decision, (1,)))
    assert types(game.send("A", c.Join())) == ["stand_in_ended"]
    assert game.roll("5 2 3 4", keep="1 1")[0].by == "person"


def test_leaving_and_coming_back_gains_no_time():
    game = classic()
    for _ in range(5):
        game.wait(11)
        game.send("A", c.Leave())
        game.send("A", c.Join())
    assert seconds_left(game) == 5


def test_leaving_and_coming_back_clears_neither_a_timeout_nor_idle_time():
    timed, untimed = classic(), classic(turn_seconds=0)
    timed.wait(60)
    timed.roll(FARKLE)
    untimed.wait(115)
    for game in (timed, untimed):
        game.send("A", c.Leave())
        game.send("A", c.Join())
    assert "stand_in_started" in types(timed.wait(60))
    untimed.wait(5)
    assert types(untimed.send("B", c.CallStandIn(0))) == ["stand_in_started"]


def test_whoever_comes_back_to_their_own_turn_has_time_to_play_it():
    game = classic()
    game.send("B", c.Leave())
    game.roll(FARKLE)
    game.send("B", c.Join())
    assert seconds_left(game) == 60  # the turn began without them
    game.wait(55)
    game.send("B", c.Leave())
    game.wait(3)
    game.roll("1 2 3 4 6 6")
    game.send("B", c.Join())
    assert seconds_left(game) == 20  # from the stand-in's roll
    for guest in "AB":
        game.send(guest, c.Leave())
    game.wait(200)
    game.send("B", c.Join())
    assert seconds_left(game) == 20  # nobody was waiting


def test_only_two_timeouts_in_a_row_bring_a_stand_in():
    game = classic()
    for plays in (False, True, False):
        game.roll(FARKLE) if plays else game.wait(60)
        game.roll(FARKLE)
    assert not game.view.seats[0].stand_in
    assert types(game.wait(60)) == ["timed_out", "stand_in_started", "turn_started"]
    game.send("A", c.Join())
    game.roll(FARKLE)
    assert types(game.wait(60)) == ["timed_out", "turn_started"]


def test_with_no_clock_a_stand_in_can_be_called_after_two_idle_minutes():
    game, timed = classic("ABC", turn_seconds=0), classic(turn_seconds=600)
    game.wait(100)
    game.roll("1 2 3 4 6 6")
    assert to_ms(game.view.turn.stand_in_from) == game.now_ms + 120_000
    game.wait(119.999)
    timed.wait(300)
    for table, seat, code in [
        (game, 0, "wrong_phase"),
        (game, 7, "invalid"),
        (timed, 0, "wrong_phase"),
    ]:
        with table.refusing(code):
            table.send("B", c.CallStandIn(seat))
    game.wait(0.001)
    with game.refusing("wrong_phase"):
        game.send("B", c.CallStandIn(2))  # seat 2 is only waiting for its turn
    assert game.send("B", c.CallStandIn(0))[0].reason == "idle"
    game.send("A", c.Join())
    with game.refusing("wrong_phase"):
        game.send("B", c.CallStandIn(0))


def left_by_all():
    game = classic()
    game.send("A", c.Leave())
    game.wait(30)
    game.send("B", c.Leave())
    assert (game.view.waiting, game.state.bot_to_move) == (True, None)
    return game


def in_briefing():
    game = Game(bots=["easy"])
    game.wait(3000)
    game.send("A", c.Start())
    return game


@pytest.mark.parametrize(
    ("table", "seconds", "reason"),
    [
        (Game, HOUR, "idle"),
        (in_briefing, HOUR, "idle"),
        (solo, 30 * DAY, "idle"),
        (left_by_all, 300, "abandoned"),
    ],
)
def test_a_table_closes_when_it_says_it_will_and_reveals_its_seed(table, seconds, reason):
    game = table()
    assert to_ms(game.view.closes_at) == game.now_ms + seconds * 1000
    assert game.wait(seconds - 0.001) == ()
    (closed,) = game.wait(0.001)
    assert (closed.reason, closed.seed) == (reason, SEED.hex())
    assert (game.view.phase, game.view.turn, game.wait(99 * DAY)) == ("closed", None, ())
    assert game.send("A", c.Join()) == game.send("A", c.Leave()) == ()
    with game.refusing("wrong_phase"):
        game.send("A", c.Rematch())


def test_a_rematch_is_named_once_and_has_the_same_seats_and_rules():
    game = classic("ABC", target=2000)
    with game.refusing("wrong_phase"):
        game.send("A", c.Rematch())
    game.score(2000)
    for guest in "AC":
        game.send(guest, c.Leave())
    game.roll(FARKLE)
    game.roll(FARKLE)
    (rematched,) = game.send("A", c.Rematch())
    assert (game.send("B", c.Rematch()), game.view.rematch) == ((), rematched.next)
    view = Game.lined_up(rematch_lineup(game.state, "A")).view
    assert [(seat.guest, seat.stand_in) for seat in view.seats] == [
        ("A", False),
        ("B", False),
        ("C", True),
    ]
    assert (view.phase, view.rules) == ("briefing", game.view.rules)


def test_todays_game_has_no_code_entropy_or_stand_in_and_closes_at_the_reveal_with_no_seed():
    game = Game.lined_up(daily_lineup("A", "2026-03-01", "daily", 0))  # at noon
    ready = game.send("A", c.Ready(entropy="c0ffee"))[0]
    assert (ready.entropy, game.view.code, game.view.turn.seat) == (None, None, 0)
    assert game.send("A", c.Leave()) == game.wait(14 * HOUR - 0.001) == ()
    with game.refusing("wrong_phase"):
        game.send("A", c.CallStandIn(0))
    (closed,) = game.wait(0.001)
    assert (closed.reason, closed.seed) == ("revealed", None)
