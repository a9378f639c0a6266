"""What an operator does about guests."""

from tenthousand.app.owners import TableOwners
from tenthousand.runtime.clock import Clock
from tenthousand.store.database import Database


class Moderation:
    def __init__(self, database: Database, clock: Clock, owners: TableOwners) -> None:
        self._database = database
        self._clock = clock
        self._owners = owners
