"""The terminal game's stray keys, waits, labels and pasted links."""

import io
import json
from pathlib import Path

import pytest
from rich.console import Console

from tenthousand.client import Present, Update
from tenthousand.game.commands import ClaimHost, Join, Leave, Ready, RemoveSeat, Start
from tenthousand.game.times import to_text
from tenthousand.game.view import view_of
from tenthousand_cli.discovery import local_url
from tenthousand_cli.terminal.links import code_in, gateway_url, table_id_in
from tenthousand_cli.terminal.screen import draw_screen
from tenthousand_cli.terminal.seat import PlayerSeat
from tenthousand_cli.terminal.words import name_of
from tests.support.games import FARKLE, Game, classic

PASTED = json.loads((Path(__file__).parents[1] / "data/pasted-invitations.json").read_text())
NAMES = {"A": "Ana", "B": "Bo", "C": "Cy"}


class Player(PlayerSeat):
    """A seat whose clock is the game's."""

    def __init__(self, game, guest, names=NAMES):
        self.game, self.names = game, names
        view = view_of(game.state, names, game.now_ms)
        super().__init__(view, guest, "tenk play K7QXM4", lambda: game.now_ms / 1000)

    def sees(self, events):
        self.receive(Update([], events, view_of(self.game.state, self.names, self.game.now_ms)))

    def after(self, seconds):
        self.game.now_ms += round(seconds * 1000)
        return self

    @property
    def screen(self):
        console = Console(file=io.StringIO(), width=80)
        console.print(draw_screen(self, 80, 24))
        return console.file.getvalue()


def test_a_second_or_held_enter_does_not_dismiss_how_to_play():
    game = Game(people="AB")
    ana = Player(game, "A")
    assert ana.press("\n") is None  # it may be the one that answered the menu
    ana.sees(game.send("A", ana.after(1).press("\n")))
    assert "Enter ready" not in ana.screen
    assert [ana.after(0.3).press("\n") for _ in range(10)] == [None] * 10
    assert "Enter ready" in ana.after(1).screen
    assert isinstance(ana.press("\n"), Ready)


def test_an_absent_hosts_part_is_offered_after_a_countdown():
    game = Game(people="AB")
    bo = Player(game, "B")
    assert "Waiting for Ana to start" in bo.screen
    bo.receive(Present([1], to_text(game.now_ms + 60_000)))
    assert "Ana, the host, is away. You can take over in 45 s." in bo.after(15).screen
    assert bo.press("t") is None
    assert "T take over as host" in bo.after(45).screen
    assert bo.press("t") == ClaimHost()
    bo.sees(game.send("B", ClaimHost(), host_away_ms=60_000))
    assert bo.after(1).press("\n") == Start()


def test_the_host_is_asked_before_removing_a_person_and_can_keep_them_out():
    game = Game(people="AB")
    ana = Player(game, "A").after(1)
    for answer, command in {"y": RemoveSeat(1), "k": RemoveSeat(1, bar=True), "\n": None}.items():
        assert ana.press("2") is None
        assert "Remove Bo?" in ana.screen
        assert ana.press(answer) == command
    ana.press("2")
    ana.sees(game.send("B", Leave()) + game.send("C", Join()))
    assert ana.press("k") is None


def test_a_table_with_no_clock_says_when_a_stand_in_can_be_called():
    bo = Player(classic(turn_seconds=0), "B")
    assert "stand-in" not in bo.screen
    bo.receive(Present([1]))
    assert "you can call a stand-in in 110 s" in bo.after(10).screen
    assert "S call a stand-in" in bo.after(110).screen


def test_only_the_name_is_shortened_and_like_names_stay_apart():
    game = classic()
    ana = Player(game, "A", {"A": "李" * 32, "B": "李" * 32})
    game.roll("1 1 5 2 3 4")
    ana.sees(game.roll("2 3 4", keep="1 1 5") + game.roll(FARKLE))
    assert "… farkles, and loses 250." in ana.screen
    assert "… 2 farkles." in ana.screen
    assert "… (you)" in ana.screen


def test_names_that_differ_only_at_the_end_are_not_shortened_to_the_same():
    names = {"A": "Alexandria Montgomery-Smith Ann", "B": "Alexandria Montgomery-Smith Bob"}
    table = Player(classic(), "A", names).table
    assert [name_of(table, seat) for seat in (0, 1)] == [
        "Alexandria Mont…, seat 1",
        "Alexandria Mont…, seat 2",
    ]


@pytest.mark.parametrize("case", PASTED, ids=lambda case: case["case"])
def test_an_invitation_is_read_however_it_is_pasted(case):
    assert (code_in(case["pasted"]), table_id_in(case["pasted"])) == (case["code"], case["table"])


def test_a_link_names_its_service_unless_a_token_would_go_there(monkeypatch):
    link = "Come! (https://dice.example:8443/join/K7QXM4)."
    assert gateway_url(None, link) == "https://dice.example:8443"
    assert gateway_url("http://given.example", link) == "http://given.example"
    assert gateway_url(None, "K7QXM4") == local_url()
    monkeypatch.setenv("TENK_TOKEN", "secret")
    assert gateway_url(None, link) == local_url()
