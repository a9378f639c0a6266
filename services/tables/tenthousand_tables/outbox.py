"""A partition's events on their way to JetStream."""

from collections import deque
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

MOST_KEPT = 500


class Outgoing(NamedTuple):
    position: int
    table: str
    type: str
    line: bytes


class Outbox:
    """Postgres holds them all. The latest are kept here too, which spares reading them back."""

    def __init__(self, *, committed: int, relayed: int) -> None:
        # Positions: the last one given out, the last committed, the last that JetStream has.
        self.numbered = self.committed = committed
        self.relayed = relayed
        self._kept: deque[Outgoing] = deque()
        self._kept_after = committed  # every committed event past this one is kept

    def add(self, committed: Iterable[Outgoing]) -> None:
        self._kept.extend(committed)
        if self._kept:
            self.committed = self._kept[-1].position
        self.advance(self.relayed)  # the relay may have read them from Postgres already
        while len(self._kept) > MOST_KEPT:
            self._kept_after = self._kept.popleft().position

    def next(self, most: int) -> list[Outgoing] | None:
        """The first that JetStream lacks, or None if only Postgres has those."""
        return list(islice(self._kept, most)) if self.relayed >= self._kept_after else None

    def advance(self, relayed: int) -> None:
        self.relayed = relayed
        while self._kept and self._kept[0].position <= relayed:
            self._kept.popleft()
