"""`tenk daily`: a day's ranking, and this user's place and streak."""

import os

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tenthousand.client.gateway import Gateway
from tenthousand.game.listings import Day, Ranked, Ranking
from tenthousand_cli.discovery import local_url
from tenthousand_cli.output import print_json, printable
from tenthousand_cli.terminal.sign_in import sign_in_if_saved


async def show_day(url: str | None, typed: str | None, *, as_json: bool) -> None:
    console = Console(highlight=False)
    async with Gateway(url or local_url()) as gateway:
        token = os.environ.get("TENK_TOKEN")
        guest = await (gateway.return_as(token) if token else sign_in_if_saved(gateway, None))
        day = await gateway.day(typed)
        ranking = await gateway.ranking(day.day)
        history = await gateway.history() if guest else None
        if as_json:
            print_json({"day": day, "ranking": ranking, "history": history})
            return
        console.print(Text(printable(f"Today's game, {day.day}"), "bold cyan"), end="\n\n")
        console.print(_draw(ranking) if ranking.players else "Nobody has finished it.")
        console.print(
            Text(f"\n{printable(ranking.note)}\n{printable(_about_the_seed(day))}", "dim")
        )
        if history is not None:
            console.print(
                f"\nYour streak is {history.streak}; the longest, {history.longest_streak}."
            )
            await print_own_rank(console, gateway, day.day)


async def print_own_rank(console: Console, gateway: Gateway, day: str) -> None:
    ranking, history = await gateway.ranking(day), await gateway.history()
    share = next((each.share for each in history.days if each.day == day), None)
    if ranking.you is not None and share is not None:
        console.print(f"You rank {ranking.you.rank:,} of {ranking.players:,}. To share:")
        console.print(Text(printable(share), "bold"), soft_wrap=True)


def _draw(ranking: Ranking) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in ("", "Player", "", "Turns", "Total", ""):
        table.add_column(heading, justify="left" if heading == "Player" else "right")
    below = [ranking.you] if ranking.you and ranking.you not in ranking.entries else []
    for entry in (*ranking.entries, *below):
        table.add_row(*_cells(entry), style="bold" if entry.you else "")
    return table


def _cells(entry: Ranked) -> list[Text | str]:
    name = Text(printable(entry.name or "A former guest") + " (you)" * entry.you)
    result = ["won" if entry.won else "lost", str(entry.turns), f"{entry.total:,}"]
    return [f"{entry.rank:,}", name, *result, "hints" if entry.used_hints else ""]


def _about_the_seed(day: Day) -> str:
    if day.seed is None:
        return f"The seed is revealed at {day.reveals_at[:16].replace('T', ' ')} UTC."
    return f"The seed is revealed. To play these dice: tenk play --practice {day.day}"
