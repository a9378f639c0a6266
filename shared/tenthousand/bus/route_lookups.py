"""Learn which worker holds each partition, by asking all the workers."""

import asyncio
import time
from collections import defaultdict

from nats.aio.client import Client
from nats.aio.msg import Msg

from tenthousand.bus import messages, subjects
from tenthousand.bus.connection import publish_or_drop
from tenthousand.runtime.tasks import wait

LOOKUP_INTERVAL_S = 0.1


class Routes:
    """A route may be out of date. The worker then refuses, and the sender looks up again."""

    def __init__(self, nats: Client) -> None:
        self.inbox = nats.new_inbox()
        self.workers: dict[int, str] = {}  # a worker's subject, by partition
        self._nats = nats
        self._found: defaultdict[int, asyncio.Event] = defaultdict(asyncio.Event)
        self._next_lookup_s = 0.0

    async def look_up(self) -> None:
        """Send a lookup, unless one was sent a moment ago."""
        if time.monotonic() >= self._next_lookup_s:
            self._next_lookup_s = time.monotonic() + LOOKUP_INTERVAL_S
            await publish_or_drop(self._nats, subjects.ROUTE_LOOKUPS, reply=self.inbox)

    async def find(self, partition: int) -> None:
        """Look up a partition that has no route, and wait briefly for a worker to claim it."""
        found = self._found[partition]
        await self.look_up()
        await wait(found, LOOKUP_INTERVAL_S)

    async def on_route(self, message: Msg) -> None:
        if not message.data:  # NATS sends an empty reply when no worker is running
            return
        route = messages.decode_route(message.data)
        for partition in route.partitions:
            self.workers[partition] = route.subject
            if found := self._found.pop(partition, None):
                found.set()
