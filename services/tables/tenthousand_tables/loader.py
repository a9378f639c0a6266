"""Bring tables into memory. A reader takes whatever is waiting, with no timer.

A worker that takes over needs thousands at once. Read singly, they would time out in the queue for
a connection, and be asked for again faster than they came.
"""

import asyncio
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Row, text

from tenthousand.runtime.tasks import stopping
from tenthousand.store.database import Database, StoreFailed
from tenthousand.store.reading import fold_lines, read_names
from tenthousand_tables.table import Table

LARGEST_BATCH = 50  # folding them holds up every other table
READERS = 4  # so that one dead connection does not stop them all

_TABLES = text("""
SELECT table_id, seed, due_ms, accepted.*,
    EXISTS (SELECT FROM spoilt WHERE table_id = seeds.table_id) AS spoilt,
    ARRAY(SELECT body FROM events WHERE table_id = seeds.table_id ORDER BY seq) AS lines
FROM seeds LEFT JOIN wake_ups USING (table_id), LATERAL (
    SELECT array_agg(guest) AS guests, array_agg(command) AS commands,
        array_agg(first_seq) AS firsts, array_agg(last_seq) AS lasts
    FROM receipts WHERE table_id = seeds.table_id
) AS accepted
WHERE table_id = ANY (CAST(:tables AS text[]))
""")


class _Waiting(NamedTuple):
    table: str
    loaded: asyncio.Future[Table | Exception | None]


class Loader:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._queue: asyncio.Queue[_Waiting] = asyncio.Queue()  # reception bounds it

    async def load(self, table: str) -> Table | None:
        """None if there is no such table."""
        waiting = _Waiting(table, asyncio.get_running_loop().create_future())
        self._queue.put_nowait(waiting)
        if isinstance(found := await waiting.loaded, Exception):
            raise found
        return found

    async def run(self) -> None:
        async with asyncio.TaskGroup() as readers:
            for _ in range(READERS):
                readers.create_task(self._keep_reading())

    async def _keep_reading(self) -> None:
        while not stopping():
            batch = [await self._queue.get()]
            while len(batch) < LARGEST_BATCH and not self._queue.empty():
                batch.append(self._queue.get_nowait())
            if wanted := [each.table for each in batch if not each.loaded.cancelled()]:
                try:
                    found = await self._read(wanted)
                except StoreFailed as failure:
                    found = dict.fromkeys(wanted, failure)
                for table, loaded in batch:
                    if not loaded.cancelled():
                        loaded.set_result(found.get(table))

    async def _read(self, wanted: Sequence[str]) -> dict[str, Table | Exception]:
        found: dict[str, Table | Exception] = {}
        for row in await self._database.run(_TABLES, {"tables": wanted}):
            try:
                found[row.table_id] = _table(row)
            except Exception as error:  # a log that cannot be read troubles only its own table
                found[row.table_id] = error
        if tables := [each for each in found.values() if isinstance(each, Table)]:
            guests = {seat.guest for table in tables for seat in table.state.people}
            names = await read_names(self._database, guests)
            for table in tables:
                seated = (seat.guest for seat in table.state.people)
                table.names = {guest: names[guest] for guest in seated if guest in names}
        return found


def _table(row: Row[*tuple[Any, ...]]) -> Table:
    accepted = (row.guests, row.commands, row.firsts, row.lasts) if row.guests else ()
    receipts = {
        (guest, command.decode()): (first, last)
        for guest, command, first, last in zip(*accepted, strict=True)
    }
    lines = [line.encode() for line in row.lines]
    table = Table(fold_lines(row.table_id, lines), row.seed, {}, receipts, row.due_ms, row.spoilt)
    if receipts:
        first, last = max(receipts.values())
        table.last_answer = ((first, last), lines[first - 1 : last])
    return table
