import json

import pytest

from tenthousand.game.chain import canonical
from tenthousand.game.commands import CallStandIn, Join, Leave, Roll
from tenthousand.game.times import to_ms
from tests.support.audit import rechained, report
from tests.support.games import Game, classic, solo, types

DAY = 86_400


def as_json(game):
    return [json.loads(canonical(event)) for event in game.log]


def test_a_pause_stops_moves_and_the_clock_and_resuming_gives_a_whole_turn():
    game = classic()
    game.wait(55)
    assert types(game.intervene("pause")) == ["table_paused"]
    assert game.intervene("pause") == game.wait(DAY) == ()
    assert game.view.turn.deadline is None
    with game.refusing("wrong_phase"):
        game.move(Roll(game.state.decision))
    (resumed,) = game.intervene("resume")
    assert to_ms(resumed.deadline) == game.now_ms + 60_000
    assert game.intervene("resume") == game.wait(59) == ()
    assert types(game.wait(1))[0] == "timed_out"


def test_bots_wait_and_nobody_counts_as_idle_or_gone_through_a_pause():
    game = classic(turn_seconds=0)
    game.intervene("pause")
    game.wait(3600)
    game.intervene("resume")
    with game.refusing("wrong_phase"):
        game.send("B", CallStandIn(0))

    game.send("A", Leave())
    game.intervene("pause")
    assert game.state.bot_to_move is None
    game.send("B", Leave())
    assert game.wait(3600) == ()
    game.intervene("resume")
    assert game.wait(299) == ()
    assert game.wait(1)[0].reason == "abandoned"


def test_a_seat_taken_back_just_after_a_pause_has_a_whole_turn():
    game = classic()
    game.send("A", Leave())
    game.intervene("pause")
    game.wait(3600)
    game.intervene("resume")
    game.send("A", Join())
    assert to_ms(game.view.turn.deadline) == game.now_ms + 60_000
    assert game.wait(59) == ()


def test_a_game_left_paused_closes_after_30_days():
    game = Game(people="AB").begin()
    game.intervene("pause")
    assert game.wait(30 * DAY - 1) == ()
    assert game.wait(1)[0].reason == "paused"
    assert report(as_json(game)).verdict == "sound"


@pytest.mark.parametrize("reason", ["", " ", "x" * 201, "two\nlines", "\x1b[2J", "\ud800"])
def test_a_reason_is_one_short_line(reason):
    game = solo()
    with game.refusing("invalid"):
        game.intervene("close", reason)


def test_a_lobby_can_be_closed_but_not_paused():
    game = Game()
    with game.refusing("wrong_phase"):
        game.intervene("pause")
    assert game.intervene("close")[0].seed == game.seed.hex()
    assert game.intervene("close") == ()


def test_a_pause_is_verified_and_a_verifier_that_ignores_pauses_agrees():
    game = Game(people="AB").begin()
    game.intervene("pause")
    game.wait(3600)
    game.intervene("resume")
    game.wait(60)
    game.intervene("close")
    log = as_json(game)
    assert report(log).verdict == "sound"

    def forged(change):
        return report(rechained([each for event in log if (each := change(event))]))

    def renamed(event):
        unknown = event["type"] in ("table_paused", "table_resumed")
        return {**event, "type": f"later_{event['type']}"} if unknown else event

    def hurried(event):
        return {**event, "deadline": event["at"]} if event["type"] == "table_resumed" else event

    assert forged(renamed).verdict == "sound"
    assert "deadline" in forged(hurried).detail
    assert "was paused" in forged(lambda e: e["type"] != "table_resumed" and e).detail
    assert "not paused" in forged(lambda e: e["type"] != "table_paused" and e).detail
