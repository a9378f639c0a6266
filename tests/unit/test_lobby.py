import pytest

from tenthousand.game.commands import ClaimHost, Join, Ready, RemoveSeat, Roll, Start
from tenthousand.game.identifiers import CODE_ALPHABET, read_code
from tenthousand.refusal import Refusal
from tenthousand.rules import dice
from tests.support.games import SEED, Game, types


def test_the_host_sits_first_then_the_bots_then_those_who_join():
    game = Game(people="AB", bots=["easy", "medium"])
    assert [seat.guest or seat.bot for seat in game.view.seats] == ["A", "easy", "medium", "B"]
    assert (game.view.host, game.view.phase) == (0, "lobby")


@pytest.mark.parametrize(
    "table", [{"people": "ABC", "bots": ["easy"] * 3}, {"preset": "solo", "bots": ["easy"]}]
)
def test_a_full_table_and_a_solo_table_seat_nobody_else(table):
    game = Game(**table)
    with game.refusing("table_full"):
        game.send("Z", Join())


@pytest.mark.parametrize(("preset", "most"), [("classic", 5), ("solo", 3)])
def test_a_table_refuses_to_open_with_too_many_bots(preset, most):
    assert len(Game(preset, bots=["easy"] * most).view.seats) == most + 1
    with pytest.raises(Refusal, match=f"at most {most} bots"):
        Game(preset, bots=["easy"] * (most + 1))


def test_joining_again_keeps_the_seat_and_late_arrivals_get_none():
    game = Game(people="AB")
    assert game.send("B", Join()) == ()
    game.begin()
    assert game.send("B", Join()) == ()
    with game.refusing("wrong_phase"):
        game.send("C", Join())


def test_a_seated_person_can_claim_the_part_of_a_host_who_has_been_away_for_a_minute():
    game = Game(people="ABC")
    with game.refusing("wrong_phase"):
        game.send("C", ClaimHost(), host_away_ms=59_999)
    with game.refusing("not_seated"):
        game.send("Z", ClaimHost(), host_away_ms=60_000)
    assert types(game.send("C", ClaimHost(), host_away_ms=60_000)) == ["host_changed"]
    assert (game.view.host, len(game.view.seats)) == (2, 3)
    assert game.send("C", ClaimHost()) == ()
    game.send("C", Start())
    with game.refusing("wrong_phase"):
        game.send("B", ClaimHost(), host_away_ms=60_000)


def test_only_a_person_who_was_barred_cannot_join_again():
    game = Game(people="ABC", bots=["easy"])
    removals = (RemoveSeat(1, bar=True), RemoveSeat(2, bar=True), RemoveSeat(3))
    assert [game.send("A", each)[0].barred for each in removals] == [False, True, False]
    with game.refusing("barred"):
        game.send("B", Join())
    assert types(game.send("C", Join())) == ["seat_taken"]


def test_only_the_host_starts_only_once_and_not_alone():
    game = Game()
    with game.refusing("too_few_players"):
        game.send("A", Start())
    game.send("B", Join())
    with game.refusing("not_host"):
        game.send("B", Start())
    game.send("A", Start())
    with game.refusing("wrong_phase"):
        game.send("A", Start())


@pytest.mark.parametrize("command", [Ready(), Roll(0), Roll(3)])
def test_nothing_is_played_in_the_lobby(command):
    game = Game(people="AB")
    with game.refusing("wrong_phase"):
        game.send("A", command)


def test_the_first_ready_is_final_and_its_entropy_salts_the_dice():
    game = Game(people="ABC")
    game.send("A", Start())
    game.send("C", Ready(entropy="cc"))
    game.send("A", Ready(entropy="aa"))
    assert game.send("A", Ready(entropy="bb")) == ()
    events = game.send("B", Ready())
    assert types(events) == ["seat_ready", "game_started", "turn_started"]
    salt = dice.salt({0: "aa", 2: "cc"})
    first = dice.first_seat(SEED, salt, [0, 1, 2])
    assert (events[1].salt, events[1].first, events[2].seat) == (salt, first, first)


def test_in_solo_the_person_starts_and_in_classic_any_seat_may():
    def starters(preset):
        games = (Game(preset, bots=["easy"] * 3, seed=bytes([n]) * 32) for n in range(40))
        return {game.begin().view.turn.seat for game in games}

    assert (starters("solo"), starters("classic")) == ({0}, {0, 1, 2, 3})


@pytest.mark.parametrize("typed", ["K7QXM4", "k7qxm4", " K7Q XM4 ", "k7q-xm4", "K7Q\u2013XM4"])
def test_a_code_is_read_in_any_case_with_spaces_and_dashes(typed):
    assert read_code(typed) == "K7QXM4"


def test_codes_have_no_look_alikes():
    assert not set(CODE_ALPHABET) & set("0O1IL2Z5S8BUV")
    assert [read_code(typed) for typed in ("K7QXM", "K7QXM44", "K7QXM0", "")] == [None] * 4
