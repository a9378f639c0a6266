"""Copy committed events to JetStream, at least once and in order."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence

from nats.aio.client import Client
from nats.errors import Error as NatsError

from tenthousand.bus.publishing import ACK_TIMEOUT_S, publish
from tenthousand.bus.streams import ensure_streams
from tenthousand.runtime.logs import log
from tenthousand.runtime.tasks import poll, stopping
from tenthousand.store import outbox
from tenthousand.store.database import Database, StoreFailed
from tenthousand_tables.ownership.partition import Partition

MAX_EVENTS_PER_ROUND = 4_096
ROUND_INTERVAL_S = 0.05  # so that a busy worker sends many commits at once
RETRY_S = 0.25
SAVE_INTERVAL_S = 1


class Relay:
    def __init__(
        self,
        database: Database,
        nats: Client,
        partitions: Mapping[int, Partition],
        replicas: int | None,
    ) -> None:
        self._database = database
        self._nats = nats
        self._partitions = partitions
        self._replicas = replicas
        self._round_size = MAX_EVENTS_PER_ROUND
        self._woken = asyncio.Event()
        self._unsaved: dict[int, int] = {}  # relayed positions, by partition

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        while not stopping():
            await self._woken.wait()
            self._woken.clear()
            while not stopping() and (behind := _behind(self._partitions.values())):
                succeeded = await self._round(behind)
                await asyncio.sleep(ROUND_INTERVAL_S if succeeded else RETRY_S)

    async def save_cursors(self) -> None:
        """Call this every `SAVE_INTERVAL_S`. After a crash, later events are sent again."""
        saving = dict(self._unsaved)
        try:
            if saving:
                await outbox.save_cursors(self._database, saving)
        except StoreFailed as failure:
            log.warning("relay_cursors_not_saved", error=str(failure))
        else:
            self._unsaved = dict(self._unsaved.items() - saving.items())

    async def catch_up(self, partitions: Sequence[Partition], *, within_s: float) -> None:
        await poll(lambda: not _behind(partitions) or not self._nats.is_connected, within_s)
        await self.save_cursors()

    async def _round(self, behind: Sequence[Partition]) -> bool:
        if not self._nats.is_connected:
            return False
        try:
            cursors = {partition.number: partition.relayed for partition in behind}
            limit = max(self._round_size // len(behind), 1)
            events = await outbox.read_after(self._database, cursors, limit_each=limit)
            if len(events) < len(behind):
                await self._adopt_saved_cursors(behind)
            if not events:
                return False
            stored = await publish(self._nats, events)
            for partition in behind:
                if partition.number in stored:
                    partition.relayed = events[partition.number][-1].position
                    self._unsaved[partition.number] = partition.relayed
            if len(stored) == len(events):
                self._round_size = min(2 * self._round_size, MAX_EVENTS_PER_ROUND)
                return True
            # The next round is smaller, in case JetStream was too slow to store this one in time.
            self._round_size = max(sum(map(len, events.values())) // 2, 1)
            log.warning("relay_unacknowledged")
            # NATS may have lost its disk, and the streams with it.
            await ensure_streams(self._nats.jetstream(timeout=ACK_TIMEOUT_S), self._replicas)
        except (StoreFailed, NatsError) as failure:
            log.warning("relay_failed", error=str(failure))
        return False

    async def _adopt_saved_cursors(self, partitions: Sequence[Partition]) -> None:
        """The last owner may have saved its cursor late, and those events may now be packed."""
        saved = await outbox.read_cursors(self._database)
        for partition in partitions:
            partition.relayed = max(partition.relayed, saved[partition.number])


def _behind(partitions: Iterable[Partition]) -> list[Partition]:
    return [each for each in partitions if each.relayed < each.committed and not each.lost]
