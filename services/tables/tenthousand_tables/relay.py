"""The outbox: copy committed events from Postgres to JetStream, at least once and in order."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from nats.aio.client import Client
from nats.errors import Error as NatsError
from sqlalchemy import Row, text

from tenthousand.bus import subjects
from tenthousand.bus.streams import ensure_streams
from tenthousand.runtime.logs import log
from tenthousand.runtime.tasks import stopping
from tenthousand.store.database import Database, StoreFailed
from tenthousand_tables.partition import Partition

EVENTS_A_ROUND = 2_000
ACK_S = 2
GATHER_S = 0.02  # between rounds, so that a busy worker reads many commits at once
RETRY_S = 0.25
SAVE_S = 1

_UNRELAYED = text("""
SELECT next.* FROM unnest(CAST(:partitions AS smallint[]), CAST(:positions AS bigint[]))
    AS relayed (partition, position),
LATERAL (
    SELECT partition, position, table_id, type, body FROM events
    WHERE partition = relayed.partition AND position > relayed.position
    ORDER BY position LIMIT :most
) AS next
ORDER BY partition, position
""")
_SAVE = text("""
UPDATE relay_cursors SET position = relayed.position
FROM unnest(CAST(:partitions AS smallint[]), CAST(:positions AS bigint[]))
    AS relayed (partition, position)
WHERE relay_cursors.partition = relayed.partition AND relay_cursors.position < relayed.position
""")

_Rows = Sequence[Row[*tuple[Any, ...]]]


class Relay:
    def __init__(
        self,
        database: Database,
        nats: Client,
        partitions: Mapping[int, Partition],
        replicas: int | None,
    ) -> None:
        self._replicas = replicas
        self._database = database
        self._nats = nats
        self._jetstream = nats.jetstream(timeout=ACK_S)
        self._partitions = partitions
        self._nudged = asyncio.Event()
        self._unsaved: set[Partition] = set()

    def nudge(self) -> None:
        self._nudged.set()

    async def run(self) -> None:
        while not stopping():
            await self._nudged.wait()
            self._nudged.clear()
            while not stopping() and (behind := _behind(self._partitions.values())):
                relayed = await self._round(behind)
                await asyncio.sleep(GATHER_S if relayed else RETRY_S)

    async def save_cursors(self) -> None:
        """Call this every `SAVE_S`. What was relayed since is sent again after a crash."""
        unsaved, self._unsaved = self._unsaved, set()
        try:
            if unsaved:
                await self._database.run(_SAVE, _cursors(list(unsaved)))
                unsaved.clear()
        except StoreFailed as failure:
            log.warning("relay_cursors_not_saved", error=str(failure))
        finally:
            self._unsaved |= unsaved

    async def catch_up(self, partitions: Sequence[Partition], *, within_s: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(within_s):
                while _behind(partitions) and self._nats.is_connected:  # noqa: ASYNC110
                    await asyncio.sleep(GATHER_S)
        await self.save_cursors()

    async def _round(self, behind: Sequence[Partition]) -> bool:
        if not self._nats.is_connected:
            return False
        try:
            most = EVENTS_A_ROUND // len(behind)
            rows = await self._database.run(_UNRELAYED, {**_cursors(behind), "most": most})
            if self._advance(behind, rows, await self._publish(rows)):
                return True
            log.warning("relay_unacknowledged")
            await ensure_streams(self._jetstream, self._replicas)  # NATS may have lost its disk
        except (StoreFailed, NatsError) as failure:
            log.warning("relay_failed", error=str(failure))
        return False

    async def _publish(self, rows: _Rows) -> list[bool]:
        """Whether each was acknowledged. No ids go with them: a repeat must be stored again."""
        acks = []
        try:
            for row in rows:
                subject = subjects.event(row.table_id, row.type)
                acks.append(await self._jetstream.publish_async(subject, row.body.encode()))
            if acks:
                await asyncio.wait(acks, timeout=ACK_S)
        finally:
            # A future whose acknowledgement was lost would wait for ever.
            acknowledged = [not ack.cancel() and ack.exception() is None for ack in acks]
        return acknowledged

    def _advance(self, behind: Sequence[Partition], rows: _Rows, acks: Sequence[bool]) -> bool:
        """Move each cursor up to its first failure. True if there was none."""
        flowing = {partition.number: partition for partition in behind}
        for row, acknowledged in zip(rows, acks, strict=True):
            if not acknowledged:
                flowing.pop(row.partition, None)
            elif partition := flowing.get(row.partition):
                partition.relayed = row.position
                self._unsaved.add(partition)
        return len(flowing) == len(behind)


def _behind(partitions: Iterable[Partition]) -> list[Partition]:
    return [each for each in partitions if each.relayed < each.committed and not each.lost]


def _cursors(partitions: Sequence[Partition]) -> dict[str, list[int]]:
    return {
        "partitions": [partition.number for partition in partitions],
        "positions": [partition.relayed for partition in partitions],
    }
