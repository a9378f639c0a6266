"""A guest's games in words."""

from datetime import datetime

from tenthousand.game.listings import ListedTable
from tenthousand_cli.output import printable

_PHASES = {"lobby": "not started", "briefing": "starting", "paused": "paused", "closed": "closed"}


def game_line(table: ListedTable) -> str:
    opened = datetime.fromisoformat(table.opened_at).astimezone()
    name = table.code or table.id
    return printable(f"{opened:%Y-%m-%d %H:%M}  {name}  {state_of(table)}. {totals_of(table)}")


def state_of(table: ListedTable) -> str:
    labels = {seat.seat: seat.label for seat in table.seats}
    if table.winners is not None:
        winners = ("you" if seat == table.seat else labels[seat] for seat in table.winners)
        return f"{' and '.join(winners)} won"
    if table.your_turn:
        return "your turn"
    if table.turn == table.seat:
        return "a bot has your seat"
    if table.turn is not None:
        return f"{labels[table.turn]} is playing"
    return _PHASES.get(table.phase, table.phase)


def totals_of(table: ListedTable) -> str:
    return ", ".join(
        f"{'You' if seat.seat == table.seat else seat.label} {total:,}"
        for seat, total in zip(table.seats, table.totals, strict=True)
    )
