"""`tenk review`: an ended game's luck and errors."""

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from tenthousand.client.gateway import Gateway
from tenthousand.game.view import View
from tenthousand.strategy.reports import Decision, RatedMove, Review
from tenthousand_cli.discovery import local_url
from tenthousand_cli.output import print_json, printable
from tenthousand_cli.terminal.table_lookup import find_table
from tenthousand_cli.terminal.words import faces, name_of, result

CURVE_WIDTH = 48
_HEIGHTS = "▁▂▃▄▅▆▇█"


async def review_table(url: str | None, typed: str, *, as_json: bool) -> None:
    async with Gateway(url or local_url()) as gateway:
        table = await find_table(gateway, typed)
        review = await gateway.review(table.id)
    if as_json:
        print_json(review)
    else:
        Console(highlight=False).print(draw_review(review, table))


def draw_review(review: Review, table: View) -> RenderableType:
    costliest = [_mistake(decision, table) for decision in review.costliest]
    return Group(
        Text(result(table, table.winners) if table.winners else "", "bold green"),
        Text("\nWin chance, from the first roll to the last", "bold"),
        _curves(review, table),
        Text("\nWhat decided it, in points of win chance", "bold"),
        _accounts(review, table),
        Text("Gifts are what the others' errors gave.", "dim"),
        Text("\nThe costliest decisions" if costliest else "\nNobody made an error.", "bold"),
        *costliest,
        Text(f"\n{printable(review.note)}", "dim"),
    )


def luck_and_errors(review: Review, seat: int) -> str:
    account = next(account for account in review.seats if account.seat == seat)
    about = "" if review.exact else "about "
    dice = f"{'gave' if account.luck >= 0 else 'cost'} you {about}{abs(100 * account.luck):.1f}"
    errors = f"your errors cost {100 * account.error:.1f}" if account.error else "you made no error"
    return f"The dice {dice} points of win chance, and {errors}."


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
    for heading in ("Start", "Luck", "Errors", "Gifts", "Result"):
        accounts.add_column(heading, justify="right")
    for each in review.seats:
        changes = (f"{100 * change:+z.1f}" for change in (each.luck, -each.error, each.gifts))
        name = Text(name_of(table, each.seat))
        accounts.add_row(name, f"{100 * each.start:.1f}", *changes, f"{100 * each.result:.1f}")
    return accounts


def _mistake(decision: Decision, table: View) -> Text:
    about = "" if decision.exact else "about "
    roll = f"rolled {faces(decision.dice)}" if decision.dice else "had not rolled"
    stake = f" with {decision.at_stake:,} at stake" if decision.at_stake else ""
    played = "Ran out of time" if decision.played is None else f"Chose to {_move(decision.played)}"
    points = 100 * decision.given_up
    cost = f"{about}{points:.1f}" if points >= 0.05 else "under 0.1"
    return Text.assemble(
        (f"{cost}  ".capitalize(), "red"),
        f"{name_of(table, decision.seat)}, in turn {decision.turn}, {roll}{stake}.\n",
        f"  {played}. Best was to {_move(decision.best)}.",
    )


def _move(move: RatedMove) -> str:
    keep = f"keep {faces(move.keep)} and " if move.keep else ""
    return f"{keep}{move.then} ({move.win_chance:.1%})"
