"""Whether clients are still coming back, which the gateway's heartbeat tells the tables' owners."""

import itertools
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from tenthousand.bus import messages
from tenthousand.bus.uptime import Heartbeat


class Reconnections:
    def __init__(self) -> None:
        self._waiting = 0
        self._noted = False  # since the last heartbeat

    def note(self) -> None:
        """A client has just come back, or has been told to try again."""
        self._noted = True

    @contextmanager
    def waiting(self, after: int | None) -> Iterator[None]:
        """A client waits for its first update. It is reconnecting if it has events already."""
        if not after:
            yield
            return
        self._waiting += 1
        try:
            yield
        finally:
            self._waiting -= 1
            self.note()

    def heartbeats(self) -> Iterator[bytes]:
        gateway = secrets.token_hex(8)
        for number in itertools.count(1):
            reconnecting, self._noted = self._noted or self._waiting > 0, False
            yield messages.encode(Heartbeat(gateway, number, reconnecting))
