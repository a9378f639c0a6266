"""Who has a socket open at each table, at this gateway or any other. It is never logged.

A gateway says who is with it whenever that changes, and again every few seconds. What it does not
repeat is forgotten, so a lost message or a dead gateway mends by itself.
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
from tenthousand.bus.connection import tell
from tenthousand.bus.listening import Listener
from tenthousand.runtime.tasks import BackgroundTasks

REPEAT_S = 5
FORGET_S = 12
TABLES_A_MESSAGE = 500


class _Report(msgspec.Struct, frozen=True):
    gateway: str
    guests: dict[str, set[str]]  # by table
    asking: bool = False  # for the others' reports, since this gateway is new to the table


@dataclass(slots=True)
class Room:
    here: dict[asyncio.Event, str | None] = field(default_factory=dict)
    elsewhere: dict[str, tuple[set[str], float]] = field(default_factory=dict)

    def guests_here(self) -> set[str]:
        return {guest for guest in self.here.values() if guest is not None}

    def guests(self) -> set[str]:
        return self.guests_here().union(*(guests for guests, _ in self.elsewhere.values()))

    def stir(self) -> None:
        for changed in self.here:
            changed.set()


_report = msgspec.msgpack.Decoder(_Report)


class Presence:
    def __init__(self, nats: Client) -> None:
        self._nats = nats
        self._gateway = secrets.token_hex(8)
        self._rooms: dict[str, Room] = {}
        self._errands = BackgroundTasks()

    async def listen(self, listener: Listener) -> None:
        await listener.watch(subjects.PRESENCE, self._hear).start()

    async def close(self) -> None:
        await self._errands.finish(within_s=1)

    @asynccontextmanager
    async def attend(
        self, table: str, guest: str | None, changed: asyncio.Event
    ) -> AsyncIterator[Room]:
        """`changed` is set whenever the room's guests may have."""
        is_new = table not in self._rooms
        room = self._rooms.setdefault(table, Room())
        room.here[changed] = guest
        try:
            if guest is not None:
                room.stir()
            if guest is not None or is_new:
                await self._report([table], asking=is_new)
            yield room
        finally:
            del room.here[changed]
            if not room.here:
                del self._rooms[table]
            if guest is not None:
                room.stir()
                # Not awaited: a client that hangs up cancels this task.
                self._errands.start(self._report([table]))

    async def repeat(self) -> None:
        """Call this every `REPEAT_S`."""
        heard_since_s = time.monotonic() - FORGET_S
        for room in self._rooms.values():
            for gateway, (_, heard_s) in list(room.elsewhere.items()):
                if heard_s < heard_since_s:
                    del room.elsewhere[gateway]
                    room.stir()
        tables = [table for table, room in self._rooms.items() if room.guests_here()]
        for first in range(0, len(tables), TABLES_A_MESSAGE):
            await self._report(tables[first : first + TABLES_A_MESSAGE])

    async def _report(self, tables: Iterable[str], *, asking: bool = False) -> None:
        guests = {table: (self._rooms.get(table) or Room()).guests_here() for table in tables}
        report = _Report(self._gateway, guests, asking)
        await tell(self._nats, subjects.PRESENCE, messages.encode(report))

    async def _hear(self, message: Msg) -> None:
        report = _report.decode(message.data)
        shared = (
            report.guests.keys() & self._rooms.keys() if report.gateway != self._gateway else ()
        )
        for table in shared:
            room, guests = self._rooms[table], report.guests[table]
            before, _ = room.elsewhere.get(report.gateway, (set(), 0))
            room.elsewhere[report.gateway] = (guests, time.monotonic())
            if guests != before:
                room.stir()
        if shared and report.asking:
            await self._report(shared)
