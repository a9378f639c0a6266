"""Tell a guest of their new seats and their turns, at tables that they need not follow.

The gateway follows each of the guest's running tables for them, so a turn whose update was lost is
repaired as for any follower. It learns of a new seat from the updates of all tables, which can be
lost too. So it also reads the listening guests' running tables from Postgres every few seconds.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import ExitStack, suppress
from typing import NamedTuple

import msgspec

from tenthousand.bus.messages import Update
from tenthousand.game.events import SeatTaken
from tenthousand.game.many_table_frames import SeatedFrame, YourTurnFrame
from tenthousand.game.view import View
from tenthousand.refusal import Refusal
from tenthousand.runtime.logs import log
from tenthousand.runtime.tasks import BackgroundTasks
from tenthousand.store import games
from tenthousand.store.database import Database, StoreFailed, as_read
from tenthousand_gateway import limits
from tenthousand_gateway.limits.concurrency_limit import ConcurrencyLimit
from tenthousand_gateway.limits.queues import Queue
from tenthousand_gateway.live.fan_out import FanOut, Follower

SEAT_SWEEP_S = 5
MAX_LOADS_PER_GUEST = 4

Write = Callable[[bytes], Awaitable[None]]

_decode_seat = msgspec.json.Decoder(SeatTaken).decode
_decode_view = msgspec.json.Decoder(View).decode


class _Shared(NamedTuple):
    fan_out: FanOut
    follows: ConcurrencyLimit
    reads: Queue


class GuestNews:
    def __init__(
        self, database: Database, fan_out: FanOut, follows: ConcurrencyLimit, reads: Queue
    ) -> None:
        self._database = database
        self._shared = _Shared(fan_out, follows, reads)
        self._listeners: dict[str, set[_Listener]] = {}  # by guest

    async def running_tables(self, guest: str | None) -> list[str]:
        return (await self._running_tables_of([guest])).get(guest, []) if guest else []

    async def send(self, guest: str, running: list[str], address: str, write: Write) -> None:
        """Write frames until the guest is erased. They know of their seats at `running`."""
        listener = _Listener(guest, running, address, write, self._shared)
        listeners = self._listeners.setdefault(guest, set())
        listeners.add(listener)
        try:
            listener.watch(running)
            await listener.erased.wait()
        finally:
            listeners.remove(listener)
            if not listeners:
                del self._listeners[guest]
            await listener.tasks.finish()

    def notice_seats(self, update: Update) -> None:
        """Call this with every table's updates."""
        if self._listeners:
            for line in update.events:
                if b'"type":"seat_taken"' in line:
                    for listener in self._listeners.get(_decode_seat(line).guest or "", ()):
                        listener.watch([update.table])

    async def sweep(self) -> None:
        """Call this every `SEAT_SWEEP_S`."""
        guests = list(self._listeners)
        try:
            with as_read():
                running = await self._running_tables_of(guests) if guests else {}
        except StoreFailed as failure:
            log.warning("sweep_failed", error=str(failure))
            return
        for guest in guests:
            for listener in self._listeners.get(guest, ()):
                if guest in running:
                    listener.watch(running[guest])
                else:
                    listener.erased.set()

    async def _running_tables_of(self, guests: list[str]) -> dict[str, list[str]]:
        return await games.newest_running_ids(self._database, guests, limits.MAX_TABLES_PER_SOCKET)


class _Listener:
    """One of a guest's sockets."""

    def __init__(
        self, guest: str, running: list[str], address: str, write: Write, shared: _Shared
    ) -> None:
        self.tasks = BackgroundTasks()
        self.erased = asyncio.Event()
        self._guest = guest
        self._address = address
        self._write = write
        self._fan_out, self._follows, self._reads = shared
        self._known = set(running)  # the tables that need no `seated` frame
        self._watched: set[str] = set()
        self._loads = asyncio.Semaphore(MAX_LOADS_PER_GUEST)

    def watch(self, tables: Iterable[str]) -> None:
        """The tables that a limit or a failure leaves out are tried again at the next sweep."""
        with suppress(Refusal):
            for table in tables:
                if table not in self._watched:
                    self._begin(table)

    def _begin(self, table: str) -> None:
        # The limits come before the task, or every sweep would start tasks only to refuse them.
        with ExitStack() as taken:
            taken.enter_context(self._follows.slot(self._address))
            self._reads.rate.spend(self._address)
            self._watched.add(table)
            taken.callback(self._watched.remove, table)
            held = taken.pop_all()
        self.tasks.start(self._watch(table)).add_done_callback(lambda _: held.close())

    async def _watch(self, table: str) -> None:
        with suppress(Refusal, StoreFailed), as_read(), self._fan_out.follow(table) as follower:
            async with self._loads:
                with self._reads.slot(self._address):
                    await follower.start(None, None)
            await self._send_frames(follower)

    async def _send_frames(self, follower: Follower) -> None:
        table, was_theirs = follower.table, False
        while True:
            view = _decode_view(follower.view)
            seat = next((seat for seat in view.seats if seat.guest == self._guest), None)
            if seat is None or view.phase in ("ended", "closed"):
                self._known.discard(table)
                return
            if table not in self._known:
                self._known.add(table)
                await self._write(msgspec.json.encode(SeatedFrame(table)))
            to_move = view.turn.seat if view.turn and view.phase == "playing" else None
            is_theirs = to_move == seat.seat and not seat.stand_in
            if is_theirs and not was_theirs:
                await self._write(msgspec.json.encode(YourTurnFrame(table)))
            if (update := await follower.next_update()) is None:
                return
            # After a gap, one update may span the end of their turn and the start of their next.
            events = await follower.advance(update)
            was_theirs = is_theirs and not any(b'"type":"turn_started"' in e for e in events)
