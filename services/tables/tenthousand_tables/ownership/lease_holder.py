"""Renew this worker's leases every second, and take or hand over partitions to keep its share."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress

from nats.aio.client import Client

from tenthousand.bus.connection import publish_or_drop
from tenthousand.bus.subjects import LEASES_CHANGED
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log
from tenthousand.runtime.tasks import poll, stopping, wait
from tenthousand.store import leases
from tenthousand.store.database import Database, StoreFailed
from tenthousand_tables.metrics import PARTITIONS_HELD, TABLES_IN_MEMORY
from tenthousand_tables.ownership.partition import Partition
from tenthousand_tables.ownership.shares import plan_for
from tenthousand_tables.relay.relay import Relay

RENEW_S = 1
HAND_OVER_S = 1
# Long enough to reconnect to another server of the cluster.
MAX_DISCONNECTED_S = 3


class LeaseHolder:
    """The only code that adds to `partitions` or removes from it."""

    def __init__(
        self,
        database: Database,
        nats: Client,
        clock: Clock,
        partitions: dict[int, Partition],
        relay: Relay,
    ) -> None:
        self._database = database
        self._nats = nats
        self._clock = clock
        self._partitions = partitions
        self._relay = relay
        self._worker = ""
        self._connected_at_s = time.monotonic()
        self._held_until_s = 0.0
        self._changed = asyncio.Event()

    async def run(self) -> None:
        while not stopping():
            self._changed.clear()
            await self._step()
            if not stopping():
                await wait(self._changed, RENEW_S)

    def note_change(self, worker: str) -> None:
        """A worker has come, gone or freed a lease, so do not wait for the next renewal."""
        if worker != self._worker:
            self._changed.set()

    async def why_not_ready(self) -> str | None:
        return None if time.monotonic() < self._held_until_s else "It has no lease."

    async def resign(self) -> None:
        """Hand everything over now, so that nobody has to wait for the leases to expire."""
        await self._hand_over(list(self._partitions.values()))
        with suppress(StoreFailed):
            await leases.resign(self._database, self._worker)
        await self._announce_change()
        self._worker, self._held_until_s = "", 0

    async def _step(self) -> None:
        self._drop([each for each in self._partitions.values() if not each.held])
        if self._nats.is_connected:
            self._connected_at_s = time.monotonic()
        try:
            if time.monotonic() < self._connected_at_s + MAX_DISCONNECTED_S:
                await self._renew()
                await self._rebalance()
            elif self._worker:
                # Postgres would go on renewing leases on tables that no player can reach.
                log.warning("cut_off_from_nats", worker=self._worker)
                await self.resign()
        except StoreFailed as failure:
            log.warning("leases_not_renewed", error=str(failure))
        for partition in self._partitions.values():
            partition.forget_idle_tables()
        PARTITIONS_HELD.set(len(self._partitions))
        TABLES_IN_MEMORY.set(sum(len(each.slots) for each in self._partitions.values()))

    async def _renew(self) -> None:
        # The time is counted from before the statement, so a lease ends here before it does there.
        held_until_s = time.monotonic() + leases.LEASE_S
        if not await leases.renew(self._database, self._worker):
            self._drop(list(self._partitions.values()))
            self._worker = secrets.token_hex(8)
            await leases.enrol(self._database, self._worker)
            await self._announce_change()
        self._held_until_s = held_until_s
        for partition in self._partitions.values():
            partition.held_until_s = held_until_s

    async def _rebalance(self) -> None:
        all_leases, workers = await leases.survey(self._database)
        mine = {(each.partition, each.epoch) for each in all_leases if each.worker == self._worker}
        self._drop([p for p in self._partitions.values() if (p.number, p.epoch) not in mine])
        plan = plan_for(self._worker, workers, all_leases, list(self._partitions))
        if plan.hand_over:
            await self._hand_over([self._partitions[number] for number in plan.hand_over])
        if plan.release:
            await leases.release(self._database, self._worker, plan.release)
            await self._announce_change()
        if plan.claim:
            self._take(await leases.claim(self._database, self._worker, plan.claim))

    def _take(self, claims: Sequence[leases.Claim]) -> None:
        for claim in claims:
            self._partitions[claim.partition] = Partition(
                claim.partition,
                claim.epoch,
                held_since_ms=self._clock(),
                held_until_s=self._held_until_s,
                numbered=claim.committed,
                committed=claim.committed,
                relayed=claim.relayed,
            )
        self._relay.wake()
        log.info("partitions_taken", count=len(claims), worker=self._worker)

    async def _hand_over(self, partitions: Sequence[Partition]) -> None:
        """Finish and relay what is in flight, so that the next owner has nothing to repeat."""
        for partition in partitions:
            partition.leaving = True
        await poll(lambda: not any(each.queued for each in partitions), HAND_OVER_S)
        await self._relay.catch_up(partitions, within_s=HAND_OVER_S)
        self._drop(partitions)

    def _drop(self, partitions: Sequence[Partition]) -> None:
        for partition in partitions:
            partition.lost = True
            del self._partitions[partition.number]
        if partitions:
            log.info("partitions_left", count=len(partitions), worker=self._worker)

    async def _announce_change(self) -> None:
        await publish_or_drop(self._nats, LEASES_CHANGED, self._worker.encode())
