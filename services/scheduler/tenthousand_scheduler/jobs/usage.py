"""Count each finished day's usage."""

from tenthousand.runtime.clock import Clock
from tenthousand.store.database import Database

POLL_S = 60


class UsageCounter:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def count(self) -> None:
        pass
