"""What the whole site is doing now."""

from nats.aio.client import Client

from tenthousand.runtime.clock import Clock
from tenthousand.runtime.settings import Settings
from tenthousand.store.database import Database


class Activity:
    def __init__(self, settings: Settings, database: Database, nats: Client, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._settings = settings
        self._nats = nats
