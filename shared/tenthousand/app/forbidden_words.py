"""The words that no name may hold."""

from tenthousand.runtime.clock import Clock
from tenthousand.store.database import Database


class ForbiddenWords:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
