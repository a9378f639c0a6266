"""What is asked of the service, and what its clients saw."""

from array import array
from dataclasses import dataclass, field
from typing import NamedTuple

RULES = {"opening": 500}
BANK_FROM = 300
MOVES_PER_GAME = 105  # about, under these rules
BOT = "expert"


class Load(NamedTuple):
    tables: int
    seconds: int
    think_ms: int
    bots: bool
    watchers: int

    @property
    def sockets(self) -> int:
        return self.tables * (1 if self.bots else 2) + self.watchers


class LastSeen(NamedTuple):
    seq: int
    hash: str


@dataclass(slots=True)
class Seen:
    """The counts start again when the measuring does. Gaps and logs are for the whole run."""

    moves: int = 0
    games: int = 0
    updates: int = 0
    refusals: int = 0
    waits_s: "array[float]" = field(default_factory=lambda: array("f"))
    watchers_waits_s: "array[float]" = field(default_factory=lambda: array("f"))
    gaps: int = 0
    logs: dict[str, LastSeen] = field(default_factory=dict)

    def start_again(self) -> None:
        self.moves = self.games = self.updates = self.refusals = 0
        del self.waits_s[:], self.watchers_waits_s[:]
