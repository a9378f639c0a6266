"""Keep this worker's fair share of the partitions, and listen to those alone."""

import asyncio
import math
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error as NatsError

from tenthousand.bus.connection import tell
from tenthousand.bus.listening import Subscriber
from tenthousand.bus.subjects import LEASES_CHANGED, PARTITIONS
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log
from tenthousand.runtime.tasks import stopping, wait
from tenthousand.store import leases
from tenthousand.store.database import Database, StoreFailed
from tenthousand_tables.metrics import PARTITIONS_HELD, TABLES_IN_MEMORY
from tenthousand_tables.outbox import Outbox
from tenthousand_tables.partition import Partition
from tenthousand_tables.relay import Relay

RENEW_S = 1
HAND_OVER_S = 1
# Long enough to reconnect to another server of the cluster.
CUT_OFF_S = 3


class Ownership:
    def __init__(
        self,
        database: Database,
        nats: Client,
        clock: Clock,
        partitions: dict[int, Partition],
        relay: Relay,
        subscriber_for: Callable[[int], Subscriber],
    ) -> None:
        self._database = database
        self._clock = clock
        self._partitions = partitions
        self._relay = relay
        self._subscribers = [subscriber_for(number) for number in range(PARTITIONS)]
        self._nats = nats
        self._worker = ""
        self._connected_at_s = time.monotonic()
        self._enrolled_until_s = 0.0
        self._changed = asyncio.Event()

    async def run(self) -> None:
        while not stopping():
            self._changed.clear()
            await self._tend()
            if not stopping():
                await wait(self._changed, RENEW_S)

    async def hear_of_change(self, message: Msg) -> None:
        """Another worker has come, gone or freed something. Without this, it takes a second."""
        if message.data != self._worker.encode():
            self._changed.set()

    async def trouble(self) -> str | None:
        return None if time.monotonic() < self._enrolled_until_s else "It has no lease."

    async def resign(self) -> None:
        """Hand everything over now, so that nobody has to wait for the leases to expire."""
        await self._wind_down(list(self._partitions.values()))
        with suppress(StoreFailed):
            await leases.resign(self._database, self._worker)
        await self._tell_of_change()
        self._worker, self._enrolled_until_s = "", 0

    async def _tend(self) -> None:
        await self._drop([each for each in self._partitions.values() if not each.held])
        if self._nats.is_connected:
            self._connected_at_s = time.monotonic()
        try:
            if time.monotonic() < self._connected_at_s + CUT_OFF_S:
                await self._rebalance(await self._renew())
            elif self._worker:
                # Postgres would go on renewing leases on tables that no player can reach.
                log.warning("cut_off_from_nats", worker=self._worker)
                await self.resign()
        except (StoreFailed, NatsError) as failure:
            log.warning("leases_not_renewed", error=str(failure))
        for partition in self._partitions.values():
            partition.forget_idle_tables()
        PARTITIONS_HELD.set(len(self._partitions))
        TABLES_IN_MEMORY.set(sum(len(each.slots) for each in self._partitions.values()))

    async def _tell_of_change(self) -> None:
        await tell(self._nats, LEASES_CHANGED, self._worker.encode())

    async def _renew(self) -> float:
        # Counted from before the statement, so that it ends here before it does in Postgres.
        held_until_s = time.monotonic() + leases.LEASE_S
        if not await leases.renew(self._database, self._worker):
            await self._drop(list(self._partitions.values()))
            self._worker = secrets.token_hex(8)
            await leases.enrol(self._database, self._worker)
            await self._tell_of_change()
        self._enrolled_until_s = held_until_s
        for partition in self._partitions.values():
            partition.held_until_s = held_until_s
        return held_until_s

    async def _rebalance(self, held_until_s: float) -> None:
        everyone, live_workers = await leases.survey(self._database)
        mine = {lease[:2] for lease in everyone if lease.worker == self._worker}
        await self._drop([p for p in self._partitions.values() if (p.number, p.epoch) not in mine])

        share = math.ceil(PARTITIONS / max(live_workers, 1))
        if surplus := list(self._partitions.values())[share:]:
            await self._wind_down(surplus)
        # A lease in this worker's name that it does not hold was given up, or is in doubt.
        idle = [lease for lease in everyone if lease.partition not in self._partitions]
        doubted = [lease for lease in idle if lease.worker == self._worker]
        free = [lease for lease in idle if lease.worker is None]
        room = share - len(self._partitions)
        if unwanted := doubted[room:]:
            await leases.release(self._database, self._worker, [x.partition for x in unwanted])
            await self._tell_of_change()
        if wanted := (doubted + free)[:room]:
            await self._take(await leases.claim(self._database, self._worker, wanted), held_until_s)

    async def _take(self, claims: Sequence[leases.Claim], held_until_s: float) -> None:
        for claim in claims:
            await self._subscribers[claim.partition].start()
            self._partitions[claim.partition] = Partition(
                number=claim.partition,
                epoch=claim.epoch,
                held_since_ms=self._clock(),
                held_until_s=held_until_s,
                outbox=Outbox(committed=claim.committed, relayed=claim.relayed),
            )
        self._relay.nudge()
        log.info("partitions_taken", count=len(claims), worker=self._worker)

    async def _wind_down(self, partitions: Sequence[Partition]) -> None:
        """Finish and relay what is in flight, so that the next owner has nothing to repeat."""
        for partition in partitions:
            await self._stop_listening(partition)
        await asyncio.gather(*(p.requests.finish(within_s=HAND_OVER_S) for p in partitions))
        await asyncio.gather(*(p.bot_turns.finish() for p in partitions))
        await self._relay.catch_up(partitions, within_s=HAND_OVER_S)
        await self._drop(partitions)

    async def _drop(self, partitions: Sequence[Partition]) -> None:
        for partition in partitions:
            partition.lost = True
        for partition in partitions:
            await self._stop_listening(partition)
            await partition.requests.finish()
            await partition.bot_turns.finish()
            del self._partitions[partition.number]
        if partitions:
            log.info("partitions_left", count=len(partitions), worker=self._worker)

    async def _stop_listening(self, partition: Partition) -> None:
        partition.leaving = True
        with suppress(NatsError):
            await self._subscribers[partition.number].stop()
