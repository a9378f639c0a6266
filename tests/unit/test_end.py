from unittest.mock import patch

from msgspec.structs import replace

from tenthousand.game.chain import canonical
from tenthousand.game.commands import Bank, Roll
from tenthousand.game.events import decode_event
from tenthousand.game.evolve import fold
from tenthousand.rules.ruleset import PRESETS
from tests.support.games import FARKLE, SEED, classic, types


def test_the_others_get_one_more_turn_and_equal_totals_share_the_win():
    game = classic("ABC")
    game.roll(FARKLE)
    assert types(game.score(10_000))[-2:] == ["final_round_started", "turn_started"]
    assert game.view.to_beat == 10_000
    assert types(game.score(10_400)) == ["kept", "banked", "turn_started"]
    assert (game.view.to_beat, game.view.turn.seat) == (10_400, 0)
    ended = game.score(10_400)[-1]
    assert (ended.winners, ended.totals) == ((0, 2), (10_400, 10_000, 10_400))
    assert ended.seed == SEED.hex()
    assert (game.view.phase, game.view.turn, game.view.winners) == ("ended", None, (0, 2))


def test_only_a_bank_starts_the_final_round():
    game = classic(target=2000)
    game.roll("1 1 1 1 1 2")
    game.roll("3", keep="1 1 1 1 1")
    assert (game.view.to_beat, game.view.seats[0].total) == (None, 0)


def test_a_losing_bank_is_legal_and_a_move_after_the_end_is_not():
    game = classic(target=2000)
    game.score(2000)
    game.roll("1 1 1 2 3 4")
    last = Bank(game.state.decision, (1, 1, 1))
    assert game.send("B", last)[-1].winners == (0,)
    with game.refusing("stale"):
        game.send("B", last)
    with game.refusing("wrong_phase"):
        game.send("A", Roll(game.state.seq))


def test_a_timeout_uses_up_a_final_turn():
    game = classic(target=2000)
    game.score(2000)
    assert types(game.wait(60)) == ["timed_out", "game_ended"]


def test_a_stored_game_replays_with_its_own_rules_after_the_defaults_change():
    game = classic()
    game.roll("2 2 3 3 6 6")
    stored = [canonical(event) for event in game.log]
    preset = PRESETS["classic"]
    changed = replace(preset, rules=replace(preset.rules, three_pairs=500, opening=2000))
    with patch.dict(PRESETS, classic=changed):
        game.state = fold(map(decode_event, stored))
        assert game.bank("2 2 3 3 6 6")[1].total == 1500
