"""Who holds which partition, as Postgres records it. Only Postgres's clock judges a lease."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import delete, func, insert, select, tuple_, update

from tenthousand.store.database import Database
from tenthousand.store.outbox import LAST_POSITION
from tenthousand.store.schema import leases, relay_cursors, workers

# A worker that cannot reach Postgres for this long loses its leases.
LEASE_S = 5

_EXPIRY = func.now() + timedelta(seconds=LEASE_S)
_ALIVE = workers.c.expires_at > func.now()
_LEASES = select(leases.c.partition, leases.c.epoch, workers.c.id).outerjoin_from(
    leases, workers, (workers.c.id == leases.c.worker) & _ALIVE
)
_LIVE_WORKERS = select(workers.c.id).where(_ALIVE)


class Lease(NamedTuple):
    partition: int
    epoch: int
    worker: str | None  # None if it is free, or its worker has expired


class Claim(NamedTuple):
    partition: int
    epoch: int
    committed: int
    relayed: int


async def enrol(database: Database, worker: str) -> None:
    await database.run(delete(workers).where(~_ALIVE))
    await database.run(insert(workers).values(id=worker, expires_at=_EXPIRY))


async def renew(database: Database, worker: str) -> bool:
    """False once the worker has expired. It never comes back under the same id."""
    renewal = update(workers).where(workers.c.id == worker, _ALIVE).values(expires_at=_EXPIRY)
    return bool(await database.run(renewal.returning(workers.c.id)))


async def resign(database: Database, worker: str) -> None:
    await database.run(delete(workers).where(workers.c.id == worker))


async def survey(database: Database) -> tuple[list[Lease], list[str]]:
    """Every lease, and the live workers."""
    live = [worker for (worker,) in await database.run(_LIVE_WORKERS)]
    return [Lease(*row) for row in await database.run(_LEASES)], live


async def count_owned(database: Database) -> int:
    """How many partitions have a live worker."""
    everyone, _ = await survey(database)
    return sum(lease.worker is not None for lease in everyone)


async def claim(database: Database, worker: str, wanted: Sequence[Lease]) -> list[Claim]:
    """Take the wanted leases that no other worker took first, and that no write still locks."""
    unchanged = (
        select(leases.c.partition)
        .where(tuple_(leases.c.partition, leases.c.epoch).in_([lease[:2] for lease in wanted]))
        .with_for_update(skip_locked=True)
    )
    taken = await database.run(
        update(leases)
        .where(leases.c.partition.in_(unchanged))
        .values(worker=worker, epoch=leases.c.epoch + 1)
        .returning(leases.c.partition, leases.c.epoch)
    )
    epochs = {row.partition: row.epoch for row in taken}
    # This is a second statement, so that it sees all that the last owner committed.
    cursors = select(relay_cursors.c.partition, LAST_POSITION, relay_cursors.c.position)
    outboxes = await database.run(cursors.where(relay_cursors.c.partition.in_(epochs)))
    return [Claim(number, epochs[number], *positions) for number, *positions in outboxes]


async def release(database: Database, worker: str, partitions: Sequence[int]) -> None:
    mine = (leases.c.worker == worker) & leases.c.partition.in_(partitions)
    await database.run(update(leases).where(mine).values(worker=None))
