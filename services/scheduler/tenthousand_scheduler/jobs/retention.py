"""Pack finished games."""

from tenthousand.runtime.clock import Clock
from tenthousand.runtime.settings import Settings
from tenthousand.store.database import Database

POLL_S = 60


class RetentionJob:
    def __init__(self, database: Database, clock: Clock, settings: Settings) -> None:
        self._database = database
        self._clock = clock
        self._settings = settings

    async def run(self) -> None:
        pass
