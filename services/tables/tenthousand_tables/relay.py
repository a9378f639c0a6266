"""Copy committed events to JetStream, at least once and in order."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from nats.aio.client import Client
from nats.errors import Error as NatsError
from sqlalchemy import text

from tenthousand.bus.streams import ensure_streams
from tenthousand.runtime.logs import log
from tenthousand.runtime.tasks import stopping
from tenthousand.store.database import Database, StoreFailed
from tenthousand_tables.outbox import Outgoing
from tenthousand_tables.partition import Partition
from tenthousand_tables.publishing import ACK_S, publish

EVENTS_A_ROUND = 4_096
GATHER_S = 0.02  # between rounds, so that a busy worker sends many commits at once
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
        self._round_size = EVENTS_A_ROUND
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
            events = await self._next_events(behind)
            stored = await publish(self._nats, events)
            for partition in behind:
                if partition.number in stored:
                    partition.outbox.advance(events[partition.number][-1].position)
                    self._unsaved.add(partition)
            if len(stored) == len(behind):
                self._round_size = min(2 * self._round_size, EVENTS_A_ROUND)
                return True
            # Or a JetStream too slow for a whole round would be sent the same one for ever.
            self._round_size = max(sum(map(len, events.values())) // 2, 1)
            log.warning("relay_unacknowledged")
            await ensure_streams(self._jetstream, self._replicas)  # NATS may have lost its disk
        except (StoreFailed, NatsError) as failure:
            log.warning("relay_failed", error=str(failure))
        return False

    async def _next_events(self, behind: Sequence[Partition]) -> dict[int, list[Outgoing]]:
        most = max(self._round_size // len(behind), 1)
        events = {each.number: kept for each in behind if (kept := each.outbox.next(most))}
        if far_behind := [each for each in behind if each.number not in events]:
            rows = await self._database.run(_UNRELAYED, {**_cursors(far_behind), "most": most})
            for number, position, table, event_type, body in rows:
                event = Outgoing(position, table, event_type, body.encode())
                events.setdefault(number, []).append(event)
        return events


def _behind(partitions: Iterable[Partition]) -> list[Partition]:
    return [
        each for each in partitions if each.outbox.relayed < each.outbox.committed and not each.lost
    ]


def _cursors(partitions: Sequence[Partition]) -> dict[str, list[int]]:
    return {
        "partitions": [partition.number for partition in partitions],
        "positions": [partition.outbox.relayed for partition in partitions],
    }
