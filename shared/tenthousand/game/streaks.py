"""Days in a row on which a guest played Today's game to its end, won or lost."""

from collections.abc import Collection, Mapping

from tenthousand.game.days import day_before
from tenthousand.game.listings import Result


def streaks(finished: Collection[str]) -> dict[str, int]:
    """For each day whose game was finished, the length of the streak up to that day."""
    lengths: dict[str, int] = {}
    for day in sorted(finished):
        lengths[day] = lengths.get(day_before(day), 0) + 1
    return lengths


def live_streak(lengths: Mapping[str, int], today: str, still_open: Collection[str]) -> int:
    """The current streak. A day whose game can still be finished does not break it."""
    day = today
    while day not in lengths and (day == today or day in still_open):
        day = day_before(day)
    return lengths.get(day, 0)


def line_to_share(day: str, result: Result, streak: int) -> str:
    """It says only what the ranking shows, so it gives away nothing about the day's dice."""
    turns = f"{result.turns} turn{'s' * (result.turns != 1)}"
    parts = [f"Ten Thousand {day}", f"{'Won in' if result.won else 'Lost after'} {turns}"]
    parts += [f"{result.total:,} points", "with hints" if result.used_hints else "no hints"]
    return " · ".join(parts + [f"{streak} days in a row"] * (streak > 1))
