"""`tenk review`: what decided an ended game, and what to do differently."""

import re
from contextlib import suppress

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from tenthousand.client import Client
from tenthousand.game.view import View
from tenthousand.refusal import Refusal
from tenthousand.strategy.reports import Decision, Explanation, RatedMove, Review
from tenthousand_cli.output import print_json, printable
from tenthousand_cli.terminal.daily import current_guest
from tenthousand_cli.terminal.links import gateway_url
from tenthousand_cli.terminal.table_lookup import find_table
from tenthousand_cli.terminal.words import faces, name_of, result

CURVE_WIDTH = 48
_HEIGHTS = "▁▂▃▄▅▆▇█"
_SEAT = re.compile(r"\{(\d+)\}")


async def review_table(url: str | None, typed: str, *, as_json: bool) -> None:
    async with Client(gateway_url(url, typed)) as gateway:
        table = await find_table(gateway, typed)
        review = await gateway.review(table.id)
        if as_json:
            print_json(review)
        else:
            seat = await _own_seat(gateway, table)
            Console(highlight=False).print(draw_review(review, table, seat))


def draw_review(review: Review, table: View, seat: int | None = None) -> RenderableType:
    """`seat` is the reader's, or None for a watcher."""
    words = _explanation(review, seat)
    return Group(
        Text(result(table, table.winners) if table.winners else "", "bold green"),
        Text(what_decided(review, table, seat)),
        Text("\nWin chance, from the first roll to the last", "bold"),
        _curves(review, table),
        Text("\nThe costliest choices" if seat is None else "\nWhat to do differently", "bold"),
        *([Text(printable(words.advice))] if words.advice else []),
        *(_mistake(decision, table, seat) for decision in words.mistakes),
        Text("\nLuck and skill in figures, as changes to the win chance in percent", "bold"),
        _accounts(review, table),
        Text("Mistakes are a seat's moves and timeouts, whoever played it.", "dim"),
        Text(f"Gifts came from the other seats' mistakes.\n{printable(review.note)}", "dim"),
    )


def what_decided(review: Review, table: View, seat: int | None) -> str:
    """The review's verdict, and who played any moves in another's place."""
    words = _explanation(review, seat)
    sentences = printable(" ".join([words.verdict, *words.who_played]))
    return _SEAT.sub(lambda found: name_of(table, int(found[1])), sentences)


def _explanation(review: Review, seat: int | None) -> Explanation:
    return next((each for each in review.seats if each.seat == seat), review).explanation


async def _own_seat(gateway: Client, table: View) -> int | None:
    with suppress(Refusal):  # TENK_TOKEN may be an operator's, who is no guest
        if guest := await current_guest(gateway):
            return next((seat.seat for seat in table.seats if seat.guest == guest.id), None)
    return None


def _curves(review: Review, table: View) -> Table:
    last = len(review.events) - 1
    moments = [review.events[last * step // (CURVE_WIDTH - 1)] for step in range(CURVE_WIDTH)]
    curves = Table.grid(padding=(0, 2))
    curves.add_column(no_wrap=True, max_width=24)
    for index, account in enumerate(review.seats):
        heights = (round(each.win_chances[index] * (len(_HEIGHTS) - 1)) for each in moments)
        curve = Text("".join(_HEIGHTS[height] for height in heights), "cyan", no_wrap=True)
        curves.add_row(Text(name_of(table, account.seat)), curve)
    return curves


def _accounts(review: Review, table: View) -> Table:
    accounts = Table(box=None, pad_edge=False, header_style="dim")
    accounts.add_column(no_wrap=True, max_width=24)
    for heading in ("Start", "Luck", "Mistakes", "Gifts", "Result"):
        accounts.add_column(heading, justify="right")
    for each in review.seats:
        changes = (f"{100 * change:+z.1f}" for change in (each.luck, -each.error, each.gifts))
        name = Text(name_of(table, each.seat))
        accounts.add_row(name, f"{100 * each.start:.1f}", *changes, f"{100 * each.result:.1f}")
    return accounts


def _mistake(decision: Decision, table: View, reader: int | None) -> Text:
    assert decision.played is not None
    who = "you" if decision.seat == reader else name_of(table, decision.seat)
    who = who if decision.by in ("person", "bot") else f"the bot that moved for {who}"
    stake = f" with {decision.at_stake:,} at stake" if decision.at_stake else ""
    return Text(
        f"In turn {decision.turn}, {who} rolled {faces(decision.dice)}{stake}.\n"
        f"  Chose to {_move(decision.played, decision)}.\n"
        f"  Expert would {_move(decision.best, decision)}."
    )


def _move(move: RatedMove, decision: Decision) -> str:
    keep = f"keep {faces(move.keep)} and " if move.keep else ""
    about = "" if decision.exact else "about "
    return f"{keep}{move.then} ({about}{move.win_chance:.1%} to win)"
