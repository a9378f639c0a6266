"""Count and keep each finished day's usage."""

from tenthousand.app.usage import Usage
from tenthousand.runtime.clock import Clock
from tenthousand.store.database import Database

POLL_S = 60


class UsageCounter:
    def __init__(self, database: Database, clock: Clock) -> None:
        self.count = Usage(database, clock).count_finished_days
