"""Keep this worker's fair share of the partitions, and listen to those alone."""

import asyncio
import math
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from nats.errors import Error as NatsError

from tenthousand.bus.broker import Subscriber
from tenthousand.bus.subjects import PARTITIONS
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log
from tenthousand.store.database import Database, StoreFailed
from tenthousand_tables import leases
from tenthousand_tables.partition import Partition
from tenthousand_tables.relay import Relay

RENEW_S = 1
HAND_OVER_S = 1


class Ownership:
    def __init__(
        self,
        database: Database,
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
        self._worker = ""

    async def tend(self) -> None:
        """Call this every `RENEW_S`."""
        await self._drop([each for each in self._partitions.values() if not each.held])
        try:
            held_until_s = await self._renew()
            await self._rebalance(held_until_s)
        except (StoreFailed, NatsError) as failure:
            log.warning("leases_not_renewed", error=str(failure))
        for partition in self._partitions.values():
            partition.forget_idle_tables()

    async def resign(self) -> None:
        """Hand everything over now, so that nobody has to wait for the leases to expire."""
        await self._wind_down(list(self._partitions.values()))
        with suppress(StoreFailed):
            await leases.resign(self._database, self._worker)

    async def _renew(self) -> float:
        # Counted from before the statement, so that it ends here before it does in Postgres.
        held_until_s = time.monotonic() + leases.LEASE_S
        if not await leases.renew(self._database, self._worker):
            await self._drop(list(self._partitions.values()))
            self._worker = secrets.token_hex(8)
            await leases.enrol(self._database, self._worker)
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
                numbered=claim.committed,
                committed=claim.committed,
                relayed=claim.relayed,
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
        with suppress(NatsError):
            await self._subscribers[partition.number].stop()
