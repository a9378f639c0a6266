"""Read from Postgres what jobs need before they can be decided: tables, names and day seeds.

A worker that takes over needs thousands of tables at once. Read one by one, they would time out
waiting for a connection, and be asked for again faster than they came. So a reader takes all that
is waiting, and reads it in two statements.

Tables that are read only for a view have a queue of their own, so that people who look through old
games delay no move. A view of a table in memory stays out of it, since moves may wait behind it.
"""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from tenthousand.bus.messages import GuestCommand, OpenBriefing, OpenLobby, ReadView
from tenthousand.runtime.tasks import stopping
from tenthousand.store.database import Database, UnreadableLog
from tenthousand.store.days import read_day_seed
from tenthousand.store.events import StoredLog, fold_lines, read_logs
from tenthousand.store.guests import read_names
from tenthousand_tables.opening import setting_of
from tenthousand_tables.ownership.partition import Slot
from tenthousand_tables.table import Job, Table

MAX_TABLES_PER_READ = 50
READERS_PER_QUEUE = 2  # so that one dead connection does not stop all loading
# Folding blocks the batch loop, so a reader lets the loop run after this many events.
EVENTS_BETWEEN_PAUSES = 2_000


class _Load(NamedTuple):
    slot: Slot
    jobs: list[Job]
    done: asyncio.Future[None]

    def settle(self, error: Exception | None) -> None:
        if self.done.done():
            return
        if error is None:
            self.done.set_result(None)
        else:
            self.done.set_exception(error)


class Loader:
    def __init__(self, database: Database) -> None:
        self._database = database
        # Together, the queues hold at most one load for each slot.
        self._for_play: asyncio.Queue[_Load] = asyncio.Queue()
        self._for_views: asyncio.Queue[_Load] = asyncio.Queue()

    async def load(self, slot: Slot) -> None:
        """Fill in the slot's table, if it exists, and what each of its present jobs needs."""
        load = _Load(slot, list(slot.jobs), asyncio.Future())
        for job in load.jobs:
            request = job.request
            if isinstance(request, OpenLobby | OpenBriefing) and (day := setting_of(request).day):
                job.day_seed = await read_day_seed(self._database, day)
        only_views = all(isinstance(job.request, ReadView) for job in load.jobs)
        (self._for_views if only_views and slot.table is None else self._for_play).put_nowait(load)
        await load.done

    async def run(self) -> None:
        async with asyncio.TaskGroup() as readers:
            for queue in [self._for_play, self._for_views] * READERS_PER_QUEUE:
                readers.create_task(self._keep_reading(queue))

    async def _keep_reading(self, queue: asyncio.Queue[_Load]) -> None:
        while not stopping():
            batch = [await queue.get()]
            while len(batch) < MAX_TABLES_PER_READ and not queue.empty():
                batch.append(queue.get_nowait())
            failure = None
            try:
                await self._read_tables([load for load in batch if load.slot.table is None])
                await self._read_names([load for load in batch if not load.done.done()])
            except Exception as error:
                failure = error
            for load in batch:
                load.settle(failure)

    async def _read_tables(self, loads: Sequence[_Load]) -> None:
        logs = await read_logs(self._database, [load.slot.id for load in loads]) if loads else {}
        folded = 0
        for load in loads:
            if folded > EVENTS_BETWEEN_PAUSES:
                folded = 0
                await asyncio.sleep(0)
            try:
                if log := logs.get(load.slot.id):
                    load.slot.table = _table_from(log)
                    folded += load.slot.table.state.seq
            except UnreadableLog as error:  # it troubles only its own table
                load.settle(error)

    async def _read_names(self, loads: Sequence[_Load]) -> None:
        wanted = [_guests_of(load) for load in loads]
        found = await read_names(self._database, set().union(*wanted))
        for load, guests in zip(loads, wanted, strict=True):
            names = {guest: found[guest] for guest in guests if guest in found}
            for job in load.jobs:
                job.names = names
            if load.slot.table:
                load.slot.table.keep_seated_names(names)


def _table_from(log: StoredLog) -> Table:
    contents = log.contents()
    state = fold_lines(log.table, contents.events)
    receipts = {
        (guest, command): (first, last) for guest, command, first, last in contents.receipts
    }
    return Table(state, log.seed, receipts=receipts, wake_ms=log.wake_ms, spoilt=log.spoilt)


def _guests_of(load: _Load) -> set[str]:
    """The seated guests, and all whom the jobs could seat."""
    guests = {seat.guest for seat in load.slot.table.state.seats} if load.slot.table else set()
    for job in load.jobs:
        match job.request:
            case GuestCommand(guest=guest) | OpenLobby(host=guest):
                guests.add(guest)
            case OpenBriefing(lineup=lineup):
                guests.update(place.guest for place in lineup.places)
    return {guest for guest in guests if guest}
