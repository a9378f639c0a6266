"""Send many small things as few messages, so that they share what a message costs."""

import asyncio
from collections.abc import Iterator

from msgspec import Raw
from nats.aio.client import Client

from tenthousand.bus import messages
from tenthousand.bus.connection import tell
from tenthousand.runtime.tasks import stopping

# Far below the 1 MB that a NATS server takes by default.
FULL_BYTES = 128 * 1024


class Parcels:
    """All that is posted to a subject in one turn of the event loop leaves as one list.

    No timer holds anything back, so a quiet service sends lists of one.
    """

    def __init__(self, nats: Client, sender: str) -> None:
        self._nats = nats
        self._sender = sender
        self._waiting: dict[str, list[bytes]] = {}
        self._posted = asyncio.Event()

    def post(self, subject: str, item: object) -> None:
        self._waiting.setdefault(subject, []).append(messages.encode(item))
        self._posted.set()

    async def run(self) -> None:
        while not stopping():
            await self._posted.wait()
            self._posted.clear()
            waiting, self._waiting = self._waiting, {}
            for subject, items in waiting.items():
                for parcel in packed(items):
                    await tell(self._nats, subject, parcel, reply=self._sender)


def packed(items: list[bytes]) -> Iterator[bytes]:
    parcel, size = [], 0
    for item in items:
        parcel.append(Raw(item))
        size += len(item)
        if size >= FULL_BYTES:
            yield messages.encode(parcel)
            parcel, size = [], 0
    if parcel:
        yield messages.encode(parcel)
