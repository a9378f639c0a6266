"""Group commit: one task writes whatever is waiting, with no timer."""

import asyncio
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tenthousand.refusal import unavailable
from tenthousand.runtime.logs import log
from tenthousand.runtime.tasks import stopping
from tenthousand.store.database import Database, StoreFailed
from tenthousand_tables.append import Write, append
from tenthousand_tables.metrics import COMMIT_FAILURES, COMMIT_SECONDS, COMMITS_WAITING

MOST_WAITING = 10_000
LARGEST_BATCH = 500


class _Waiting(NamedTuple):
    write: Write
    stored: asyncio.Future[bool]


class Committer:
    def __init__(self, database: Database, on_commit: Callable[[], None]) -> None:
        self._database = database
        self._on_commit = on_commit
        self._queue: asyncio.Queue[_Waiting] = asyncio.Queue(MOST_WAITING)
        COMMITS_WAITING.set_function(self._queue.qsize)

    async def commit(self, write: Write) -> None:
        """Return once the write is durable, or refuse with `unavailable`."""
        if self._queue.full():
            raise unavailable()
        stored = asyncio.get_running_loop().create_future()
        self._queue.put_nowait(_Waiting(write, stored))
        if not await stored:
            raise unavailable()

    async def run(self) -> None:
        while not stopping():
            batch = [await self._queue.get()]
            while len(batch) < LARGEST_BATCH and not self._queue.empty():
                batch.append(self._queue.get_nowait())
            await self._write(batch)

    async def _write(self, waiting: Sequence[_Waiting]) -> None:
        _settle([each for each in waiting if not each.write.partition.held], stored=False)
        batch = [each for each in waiting if not each.stored.done()]
        if not batch:
            return
        try:
            with COMMIT_SECONDS.time():
                held = await append(self._database, [each.write for each in batch])
        except StoreFailed as failure:
            await self._recover(batch, failure)
            return
        for each in batch:
            partition = each.write.partition
            if partition not in held:
                COMMIT_FAILURES.labels("fenced").inc()
                partition.lost = True
            _settle([each], stored=partition in held)
        self._on_commit()

    async def _recover(self, batch: Sequence[_Waiting], failure: StoreFailed) -> None:
        if not failure.rows_refused:
            # The statement may yet commit. Only a new lease is sure to come after it.
            log.warning("commit_uncertain", tables=len(batch), error=str(failure))
            COMMIT_FAILURES.labels("uncertain").inc(len(batch))
            for each in batch:
                each.write.partition.lost = True
            _settle(batch, stored=False)
        elif len(batch) == 1:
            write = batch[0].write
            command = write.receipt.command if write.receipt else None
            log.error("commit_refused", table=write.table, command=command, error=str(failure))
            COMMIT_FAILURES.labels("refused").inc()
            _settle(batch, stored=False)
        else:
            # One bad row aborts its whole statement. Halving finds it and lets the rest through.
            half = len(batch) // 2
            await self._write(batch[:half])
            await self._write(batch[half:])


def _settle(batch: Sequence[_Waiting], *, stored: bool) -> None:
    for each in batch:
        if not each.stored.done():
            each.stored.set_result(stored)
