import io

from rich.console import Console

from tenthousand.game.commands import Leave
from tenthousand.game.view import view_of
from tenthousand_cli.terminal.review import draw_review
from tests.support.bots import review_of
from tests.support.games import classic


def drawn(game, seat):
    console = Console(file=io.StringIO(), width=200)
    view = view_of(game.state, {"A": "{1}", "B": "[red]B"}, 0)
    console.print(draw_review(review_of(game), view, seat))
    return console.file.getvalue()


def thrown_away(*, by_a_stand_in):
    game = classic(target=2000)
    game.score(2000)
    if by_a_stand_in:
        game.send("B", Leave())
    game.roll("1 1 1 1 5 5")
    game.bank("1 1 1")
    return game


def test_the_sentence_comes_first_then_the_plot_then_the_advice_then_the_figures():
    text = drawn(thrown_away(by_a_stand_in=False), 1)
    parts = ["You lost because of your own mistake", "Win chance", "What to do differently"]
    parts += ["you rolled 1 1 1 1 5 5", "Chose to keep 1 1 1 and bank (0.0% to win).", "Gifts"]
    assert sorted(parts, key=text.index) == parts


def test_a_watcher_reads_names_which_stay_text():
    text = drawn(thrown_away(by_a_stand_in=False), None)
    assert "{1} won thanks to [red]B's mistake in turn" in text
    assert ", [red]B rolled 1 1 1 1 5 5" in text


def test_a_stand_ins_mistake_is_not_shown_as_the_players():
    game = thrown_away(by_a_stand_in=True)
    own = drawn(game, 1)
    assert "A stand-in played your game, and lost because of its own mistake" in own
    assert "A stand-in made all your moves." in own
    assert "Chose to" not in own
    assert "the bot that moved for [red]B rolled" in drawn(game, None)
