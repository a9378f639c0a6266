"""What is asked of the service, and what its clients saw."""

from array import array
from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

from cyclopts import Parameter, validators

RULES = {"opening": 500}
BANK_FROM = 300
MOVES_PER_GAME = 105  # about, under these rules
BOT = "expert"
BOTS_WITH_HOUSE_RULES = 3


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Load:
    tables: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=20_000))] = 100
    "How many play at once, with two people each. 0 measures an idle stack."
    seconds: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=3_600))] = 10
    "How long to measure, after the tables are seated and warm."
    # A roll leaves a player at least 20 s.
    think_ms: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=15_000))] = 0
    "The time between a table's moves. 0 is flat out."
    bots: bool = False
    "Seat Expert in place of each table's second person."
    watchers: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=10_000))] = 0
    "How many more sockets follow the first table."
    house_rules: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=1_000))] = 0
    "How many more tables open as the measuring begins, each with random rules and three Experts."

    @property
    def sockets(self) -> int:
        return self.tables * (1 if self.bots else 2) + self.watchers + self.house_rules


class LastSeen(NamedTuple):
    seq: int
    hash: str


@dataclass(slots=True)
class Seen:
    """The counts start again when the measuring does. The rest, from `gaps` on, do not."""

    moves: int = 0
    games: int = 0
    updates: int = 0
    refusals: int = 0
    waits_s: "array[float]" = field(default_factory=lambda: array("f"))
    watchers_waits_s: "array[float]" = field(default_factory=lambda: array("f"))
    gaps: int = 0
    logs: dict[str, LastSeen] = field(default_factory=dict)
    # Both are keyed by whether the table has random house rules.
    bot_moves: Counter[bool] = field(default_factory=Counter)
    fallbacks: Counter[bool] = field(default_factory=Counter)

    def start_again(self) -> None:
        self.moves = self.games = self.updates = self.refusals = 0
        del self.waits_s[:], self.watchers_waits_s[:]
