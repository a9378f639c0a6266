"""Check that a built-in bot made its level's move. A level cannot see the dice to come."""

from collections.abc import Callable, Iterable

from tenthousand.audit.findings import Unsound
from tenthousand.game.events import Kept
from tenthousand.game.state import State
from tenthousand.strategy.expert import Expert
from tenthousand.strategy.hard import hard, hards_value
from tenthousand.strategy.levels import VERSIONS, Level, easy, medium
from tenthousand.strategy.position import Choice, Position, position_in
from tenthousand.strategy.solver.solved import Solved

# Large enough for another processor's rounding, and too small to hide a bot that saw the dice.
_EQUALLY_GOOD = 1e-9

Value = Callable[[Position, Choice], float]


class BotChecker:
    def __init__(self, tables: Iterable[Solved]) -> None:
        self._experts = {table.id: Expert([table]) for table in tables}

    def __call__(self, state: State, keep: Kept, banked: bool) -> str | None:
        name, position = keep.bot or state.bot_to_move, position_in(state)
        if name not in VERSIONS:
            return "an outside bot"
        if keep.bot_version != VERSIONS[name]:
            return f"an unknown version of {name}"
        if name == "expert" and keep.solved_table not in self._experts:
            return "an unknown solved table"
        level, value = self._player(name, keep.solved_table)
        then = "bank" if banked else "roll"
        played = next(c for c in position.choices() if (c.keep, c.then) == (keep.dice, then))
        best = level(position)
        if played == best:
            return None
        if value and value(position, played) >= value(position, best) * (1 - _EQUALLY_GOOD):
            return None
        raise Unsound(f"The bot chose to {_words(played)}, and {name} would {_words(best)}.")

    def _player(self, name: str, solved_table: str | None) -> tuple[Level, Value | None]:
        if name == "expert":
            expert = self._experts[solved_table or ""]
            return expert, expert.win_chance
        return (hard, hards_value) if name == "hard" else ({"easy": easy}.get(name, medium), None)


def _words(choice: Choice) -> str:
    return f"keep {' '.join(map(str, choice.keep))} and {choice.then}"
