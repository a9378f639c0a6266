import io

import pytest
from msgspec.structs import replace
from rich.console import Console

from tenthousand.client import Update
from tenthousand.game.commands import AddBot, Bank, Join, Leave, RemoveSeat, Roll, Start
from tenthousand.game.decide import give_hint
from tenthousand.game.view import view_of
from tenthousand.strategy.advice import advise
from tenthousand.strategy.position import position_in
from tenthousand_cli.output import counted
from tenthousand_cli.terminal.keyboard import keys_in
from tenthousand_cli.terminal.screen import draw_screen
from tenthousand_cli.terminal.seat import AskForHint, PlayerSeat
from tests.support.bots import EXPERT
from tests.support.games import Game, classic, solo


def seat_at(game, guest="A", *, names=None, keys=""):
    view = view_of(game.state, names or {each: f"Player {each}" for each in "AB"}, game.now_ms)
    seat = PlayerSeat(view, guest, "tenk play K7QXM4")
    seat.receive(Update([], game.log, view))
    for key in keys:
        assert seat.press(key) is None
    return seat


def shown(seat, width=80, height=24):
    console = Console(file=io.StringIO(), width=width)
    console.print(draw_screen(seat, width, height))
    return console.file.getvalue()


def with_hint(seat, game):
    advice = advise(EXPERT, position_in(game.state), EXPERT)
    seat.take_hint(replace(advice, decision=game.state.decision))
    return seat


def test_number_keys_choose_and_unchoose_dice_by_place():
    game = classic()
    game.roll("2 5 3 1 6 6")
    assert seat_at(game, keys="12417").press(" ") == Roll(game.state.decision, (5, 1))


def test_the_screen_says_what_a_selection_is_worth_and_what_a_bank_still_needs():
    game = classic()
    game.roll("3 3 3 3 4 4")
    assert "Worth 600. You need 400 more to bank." in shown(seat_at(game, keys="a"))
    assert "Worth 300 (4 goes back)." in shown(seat_at(game, keys="1235"))
    game = solo()
    game.roll("3 3 3 3 4 4")
    assert "Worth 600. You can bank 600." in shown(seat_at(game, keys="a"))
    assert "Put back: 4." in shown(seat_at(game, keys="1235"))


def test_a_bank_that_cannot_win_takes_a_second_press():
    game = classic(target=2000)
    game.score(2000)
    game.roll("1 1 1 2 3 4")
    seat = seat_at(game, "B", keys="ab")
    assert "1,000 cannot win against 2,000" in shown(seat)
    assert seat.press("b") == Bank(game.state.decision, (1, 1, 1))


def test_a_farkle_stays_on_show_until_the_next_roll():
    game = classic()
    game.roll("2 2 3 3 4 6")
    screen = shown(seat_at(game, "B"))
    assert "FARKLE for Player A!  Your turn" in screen
    assert screen.count("●") == 2 + 2 + 3 + 3 + 4 + 6


@pytest.mark.parametrize("name", ["<b>Zoë</b>", "=1+1", "李雷", "[red]x[/]", ":smile:", "[/]"])
def test_a_name_stays_text(name):
    game = classic()
    game.roll("1 2 3 4 6 6")
    assert f"{name} rolls 1 2 3 4 6 6" in shown(seat_at(game, names={"A": name}))


def test_control_characters_from_a_server_never_reach_the_terminal():
    assert "\x1b" not in shown(seat_at(classic(), names={"A": "\x1b[2J", "B": "\x1b]0;x\x07"}))


def test_every_screen_fits_80_by_24_with_six_seats_and_every_house_rule():
    rules = {"two_triples": 2500, "four_and_pair": True, "minimum_bank": 1000, "turn_seconds": 600}
    game = Game(people="AB", bots=["medium"] * 4, hints=True, **rules)
    names = {"A": "W" * 32, "B": "李" * 32}
    screens = [shown(seat_at(game, names=names))]
    game.send("A", Start())
    screens.append(shown(seat_at(game, names=names)))
    game.state = replace(game.state, phase="lobby")
    game.begin(first=0).roll("1 1 1 5 5 5")
    screens += [shown(seat_at(game, names=names, keys=keys)) for keys in ("a", "?")]
    screens.append(shown(with_hint(seat_at(game, names=names), game)))
    assert max(len(screen.splitlines()) for screen in screens) <= 24


def test_arrow_keys_are_not_read_as_letters():
    assert keys_in("\x1b[A1\x1bOBB\r") == ["1", "b", "\n"]


def test_a_small_terminal_still_shows_the_totals_the_dice_and_the_keys():
    game = classic("ABC")
    game.score(1200)
    game.roll("2 5 3 1 6 6")
    screen = "\n".join(shown(seat_at(game, "B", keys="2"), 40, 12).splitlines()[:12])
    for part in ("1,200", "2  [5]  3   1   6   6", "#6", "Worth 50", "bank"):
        assert part in screen


def test_a_hint_chooses_its_dice_and_stays_until_the_decision_is_made():
    game = solo()
    game.roll("5 1 2 1 3 4")
    seat = seat_at(game)
    decision = game.state.decision
    assert "H hint" in shown(seat)
    assert seat.press("h") == AskForHint(decision)
    with_hint(seat, game)
    events, state = give_hint(game.state, guest="A", decision=decision, now_ms=0, seed=game.seed)
    seat.receive(Update([], events, view_of(state, {"A": "Ana"}, 0)))
    assert "Hint: Keep 1 and roll five dice" in shown(seat)
    assert "Ana takes a hint." in shown(seat)
    assert seat.press(" ") == Roll(decision, (1,))
    events = game.roll("1 2 3 4 6", keep="1")
    seat.receive(Update([], events, game.view))
    assert "Hint:" not in shown(seat)


def test_one_of_a_thing_is_not_a_plural():
    assert [counted(n, "game") for n in (0, 1, 1000)] == ["0 games", "1 game", "1,000 games"]


def test_the_warning_before_leaving_is_true_and_stays_until_the_next_key():
    assert "A bot will play for you" in shown(seat_at(classic(), keys="l"))
    game = solo()
    seat = seat_at(game, keys="l")
    seat.receive(Update([], game.roll("2 2 3 3 4 6"), game.view))
    assert "The table will close in 5 minutes" in shown(seat)
    assert seat.press("l") == Leave()


def test_the_history_does_not_name_a_seats_new_occupant_in_old_events():
    game = Game(bots=["easy"])
    for guest, command in [
        ("A", RemoveSeat(1)),
        ("B", Join()),
        ("B", Leave()),
        ("A", AddBot("hard")),
    ]:
        game.send(guest, command)
    assert list(map(str, seat_at(game).history))[1:] == [
        "Easy bot sits down.",
        "The host frees a seat.",
        "Someone sits down.",
        "Someone leaves.",
        "Hard bot sits down.",
    ]
