"""Nobody can make a table's log grow without limit, and what the limits leave is a sound log."""

import msgspec
import pytest

from tenthousand.game import ending
from tenthousand.game.commands import AddBot, Join, Leave, RemoveSeat, Roll, SetRules
from tenthousand.game.draft import Draft
from tenthousand.game.limits import MAX_EVENTS, MAX_LOBBY_EVENTS, MAX_RETURNS_PER_SEAT
from tenthousand.strategy.levels import easy
from tenthousand.strategy.position import position_in
from tests.support.audit import report
from tests.support.games import SEED, Game, types


def verdict(events):
    return report(msgspec.json.decode(msgspec.json.encode(events))).verdict


def play_to_the_end(game, choose):
    while not game.state.finished:
        last = game.move(choose(game))
    return last


def as_easy_would(game):
    return easy(position_in(game.state)).move(game.state.decision)


def never_bank(game):
    turn = game.view.turn
    return Roll(turn.decision, turn.keeps[0].dice if turn.keeps else ())


@pytest.fixture
def long_lobby():
    game = Game(people="ABC", bots=["easy"])
    while game.state.seq < MAX_LOBBY_EVENTS:
        game.send("A", SetRules({"target": 2000 + 50 * (game.state.seq % 2)}))
    return game


def test_a_long_lobby_takes_no_new_seats_or_rules(long_lobby):
    for guest, command in [("A", SetRules({"target": 5000})), ("A", AddBot("easy")), ("D", Join())]:
        with long_lobby.refusing("too_large"):
            long_lobby.send(guest, command)


def test_a_long_lobby_can_still_be_left_and_played(long_lobby):
    long_lobby.send("C", Leave())
    long_lobby.send("A", RemoveSeat(1))
    long_lobby.people = "AB"
    play_to_the_end(long_lobby.begin(), as_easy_would)
    assert long_lobby.state.phase == "ended"


def test_one_player_cannot_fill_the_log_by_leaving_and_returning():
    game = Game(people="AB", target=2000).begin()
    for _ in range(MAX_RETURNS_PER_SEAT):
        game.send("B", Leave())
        game.send("B", Join())
    game.send("B", Leave())
    with game.refusing("too_large"):
        game.send("B", Join())
    game.send("A", Leave())
    assert types(game.send("A", Join())) == ["stand_in_ended"]
    play_to_the_end(game, as_easy_would)
    assert game.state.phase == "ended"


def test_a_game_in_which_nobody_banks_closes_as_too_long():
    game = Game(people="AB").begin()
    last = play_to_the_end(game, never_bank)
    assert types(last)[-3:] == ["farkled", "turn_started", "table_closed"]
    assert game.state.closed_as == "too_long"
    assert MAX_EVENTS < game.state.seq < MAX_EVENTS + 100
    assert verdict(game.log) == "sound"


def test_a_short_game_that_was_closed_as_too_long_is_not_sound():
    game = Game(people="AB").begin()
    draft = Draft(game.state, now_ms=game.now_ms, seed=SEED)
    ending.close(draft, "too_long")
    assert verdict([*game.log, *draft.outcome().events]) == "unsound"
