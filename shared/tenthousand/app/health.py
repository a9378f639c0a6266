"""Whether a game can be played."""

from nats.aio.client import Client

from tenthousand.bus.connection import is_ready
from tenthousand.bus.listening import Listener
from tenthousand.refusal import Refusal
from tenthousand.store import condition
from tenthousand.store.database import Database


class Readiness:
    def __init__(self, database: Database, nats: Client, listener: Listener) -> None:
        self._database = database
        self._nats = nats
        self._listener = listener

    async def check(self) -> None:
        """Refuse with the reason, unless a game can be played through this gateway."""
        if not self._nats.is_connected:
            raise Refusal("unavailable", "The gateway cannot reach NATS.")
        if self._listener.silent():
            raise Refusal("unavailable", "The gateway has stopped hearing from NATS.")
        # A lease outlasts a killed worker by some seconds, so a worker must answer as well.
        unowned = await condition.count_unowned_partitions(self._database)
        if unowned or not await is_ready(self._nats, "tables"):
            raise Refusal("unavailable", "Some tables have no worker.")
