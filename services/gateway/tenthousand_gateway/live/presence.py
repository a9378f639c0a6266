"""Who has a socket open at each table, at this gateway or any other. It is never logged.

A gateway reports its guests whenever they change, and again every few seconds. A report that is not
repeated is forgotten, so a lost message or a dead gateway needs no repair.
"""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import msgspec
from nats.aio.client import Client
from nats.aio.msg import Msg

from tenthousand.bus import messages, subjects
from tenthousand.bus.connection import publish_or_drop
from tenthousand.bus.watchdog import Watchdog
from tenthousand.runtime.tasks import BackgroundTasks, background, every

REPEAT_INTERVAL_S = 5
FORGET_AFTER_S = 12
MAX_TABLES_PER_REPORT = 500


class _Report(msgspec.Struct, frozen=True):
    gateway: str
    guests: dict[str, set[str]]  # by table
    asking: bool = False  # a gateway that is new to a table asks the others to report


@dataclass(slots=True)
class Room:
    """One table's guests: here by socket, and elsewhere by gateway, with the report's time."""

    here: dict[asyncio.Event, str | None] = field(default_factory=dict)
    elsewhere: dict[str, tuple[set[str], float]] = field(default_factory=dict)

    def guests_here(self) -> set[str]:
        return {guest for guest in self.here.values() if guest is not None}

    def guests(self) -> set[str]:
        return self.guests_here().union(*(guests for guests, _ in self.elsewhere.values()))

    def notify(self) -> None:
        for changed in self.here:
            changed.set()


_report = msgspec.msgpack.Decoder(_Report)


class Presence:
    def __init__(self, nats: Client) -> None:
        self._nats = nats
        self._gateway = secrets.token_hex(8)
        self._rooms: dict[str, Room] = {}
        self._tasks = BackgroundTasks()

    @asynccontextmanager
    async def running(self, watchdog: Watchdog) -> AsyncIterator[None]:
        await watchdog.subscribe(subjects.PRESENCE, self._on_report)
        async with background(every(REPEAT_INTERVAL_S, self._repeat)):
            yield
        await self._tasks.finish(within_s=1)

    @asynccontextmanager
    async def join(
        self, table: str, guest: str | None, changed: asyncio.Event
    ) -> AsyncIterator[Room]:
        """`changed` is set whenever the room's guests may have changed."""
        is_new = table not in self._rooms
        room = self._rooms.setdefault(table, Room())
        room.here[changed] = guest
        try:
            if guest is not None:
                room.notify()
            if guest is not None or is_new:
                await self._report([table], asking=is_new)
            yield room
        finally:
            del room.here[changed]
            if not room.here:
                del self._rooms[table]
            if guest is not None:
                room.notify()
                # The report gets its own task, because this one may be being cancelled.
                self._tasks.start(self._report([table]))

    async def _repeat(self) -> None:
        heard_since_s = time.monotonic() - FORGET_AFTER_S
        for room in self._rooms.values():
            for gateway, (_, heard_s) in list(room.elsewhere.items()):
                if heard_s < heard_since_s:
                    del room.elsewhere[gateway]
                    room.notify()
        tables = [table for table, room in self._rooms.items() if room.guests_here()]
        for first in range(0, len(tables), MAX_TABLES_PER_REPORT):
            await self._report(tables[first : first + MAX_TABLES_PER_REPORT])

    async def _report(self, tables: Iterable[str], *, asking: bool = False) -> None:
        guests = {table: (self._rooms.get(table) or Room()).guests_here() for table in tables}
        report = _Report(self._gateway, guests, asking)
        await publish_or_drop(self._nats, subjects.PRESENCE, messages.encode(report))

    async def _on_report(self, message: Msg) -> None:
        report = _report.decode(message.data)
        shared = (
            report.guests.keys() & self._rooms.keys() if report.gateway != self._gateway else ()
        )
        for table in shared:
            room, guests = self._rooms[table], report.guests[table]
            before, _ = room.elsewhere.get(report.gateway, (set(), 0))
            room.elsewhere[report.gateway] = (guests, time.monotonic())
            if guests != before:
                room.notify()
        if shared and report.asking:
            await self._report(shared)
