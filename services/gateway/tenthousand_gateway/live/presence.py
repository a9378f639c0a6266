"""Who has a socket open at each table, at this gateway or any other. It is never logged.

A gateway reports its guests whenever they change, and again every few seconds. A report that is not
repeated is forgotten, so a lost message or a dead gateway needs no repair.

Every gateway also remembers for a minute who was at any table, so that it can tell how long a host
has been away even if the guest who asks has only just arrived.
"""

import asyncio
import secrets
import time
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import msgspec
from nats.aio.client import Client
from nats.aio.msg import Msg

from tenthousand.bus import messages, subjects
from tenthousand.bus.connection import publish_or_drop
from tenthousand.bus.watchdog import Watchdog
from tenthousand.game.lobby import HOST_AWAY_MS
from tenthousand.game.times import to_text
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.tasks import BackgroundTasks, background, every

REPEAT_INTERVAL_S = 5
FORGET_AFTER_S = 12
MAX_TABLES_PER_REPORT = 500


class _Report(msgspec.Struct, frozen=True):
    gateway: str
    guests: dict[str, set[str]]  # by table
    asking: bool = False  # a gateway that is new to a table asks the others to report
    left: str | None = None  # the guest whose connection has just closed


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
    def __init__(self, nats: Client, clock: Clock) -> None:
        self._nats = nats
        self._clock = clock
        self._listening_since_ms = clock()
        self._seen_ms: dict[str, dict[str, int]] = {}  # by table, then by guest
        self._gateway = secrets.token_hex(8)
        self._rooms: dict[str, Room] = {}
        self._connections: Counter[str] = Counter()  # here, by guest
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
                self._connections[guest] += 1
                room.notify()
            if guest is not None or is_new:
                await self._report([table], asking=is_new)
            yield room
        finally:
            del room.here[changed]
            if not room.here:
                del self._rooms[table]
            if guest is not None:
                self._connections[guest] -= 1
                if not self._connections[guest]:
                    del self._connections[guest]
                self._note_seen(table, [guest])
                room.notify()
                # The report gets its own task, because this one may be being cancelled.
                self._tasks.start(self._report([table], left=guest))

    def count_guests(self) -> int:
        """Those with a connection to any table at this gateway."""
        return len(self._connections)

    def absences(self, table: str) -> messages.Absences:
        now_ms, room = self._clock(), self._rooms.get(table)
        self._note_seen(table, room.guests() if room else ())
        by_guest = {guest: now_ms - ms for guest, ms in self._seen_ms.get(table, {}).items()}
        return messages.Absences(by_guest, now_ms - self._listening_since_ms)

    def claim_host_from(self, table: str, absent_host: str) -> str:
        seen_ms = self._seen_ms.get(table, {}).get(absent_host, self._listening_since_ms)
        return to_text(seen_ms + HOST_AWAY_MS)

    def _note_seen(self, table: str, guests: Collection[str]) -> None:
        if guests:
            self._seen_ms.setdefault(table, {}).update(dict.fromkeys(guests, self._clock()))

    def _forget_long_absences(self) -> None:
        if not self._nats.is_connected:  # reports are being missed, so anyone may be connected
            self._listening_since_ms, self._seen_ms = self._clock(), {}
        since_ms = self._clock() - HOST_AWAY_MS
        self._seen_ms = {
            table: recent
            for table, seen in self._seen_ms.items()
            if (recent := {guest: ms for guest, ms in seen.items() if ms > since_ms})
        }

    async def _repeat(self) -> None:
        self._forget_long_absences()
        heard_since_s = time.monotonic() - FORGET_AFTER_S
        for room in self._rooms.values():
            for gateway, (_, heard_s) in list(room.elsewhere.items()):
                if heard_s < heard_since_s:
                    del room.elsewhere[gateway]
                    room.notify()
        tables = [table for table, room in self._rooms.items() if room.guests_here()]
        for first in range(0, len(tables), MAX_TABLES_PER_REPORT):
            await self._report(tables[first : first + MAX_TABLES_PER_REPORT])

    async def _report(
        self, tables: Iterable[str], *, asking: bool = False, left: str | None = None
    ) -> None:
        guests = {table: (self._rooms.get(table) or Room()).guests_here() for table in tables}
        report = _Report(self._gateway, guests, asking, left)
        await publish_or_drop(self._nats, subjects.PRESENCE, messages.encode(report))

    async def _on_report(self, message: Msg) -> None:
        report = _report.decode(message.data)
        if report.gateway == self._gateway:
            return
        for table, guests in report.guests.items():
            self._note_seen(table, [*guests, report.left] if report.left else guests)
        shared = report.guests.keys() & self._rooms.keys()
        for table in shared:
            room, guests = self._rooms[table], report.guests[table]
            before, _ = room.elsewhere.get(report.gateway, (set(), 0))
            room.elsewhere[report.gateway] = (guests, time.monotonic())
            if guests != before:
                room.notify()
        if shared and report.asking:
            await self._report(shared)
