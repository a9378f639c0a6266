"""After a restore, no table that was running may play on: its next dice may have been seen."""

import asyncio

from sqlalchemy import func, select, update
from sqlalchemy.dialects.postgresql import insert

from tenthousand.store.database import Database
from tenthousand.store.schema import games, leases, spoilt, wake_ups, workers

# Over a worker's time between renewals.
_RENEWAL_S = 2.5


async def workers_are_running(database: Database) -> bool:
    """A fresh backup has rows that have not expired yet, so only a renewal counts."""
    latest = select(func.max(workers.c.expires_at)).where(workers.c.expires_at > func.now())
    ((before,),) = await database.run(latest)
    if before is None:
        return False
    await asyncio.sleep(_RENEWAL_S)
    ((after,),) = await database.run(latest)
    return after is not None and after > before


async def spoil_live_tables(database: Database, now_ms: int) -> int:
    """Their owners close them before doing anything else. Gives how many there are."""
    live = select(games.c.table_id).where(games.c.finished_ms.is_(None))
    await database.run(insert(spoilt).from_select(["table_id"], live).on_conflict_do_nothing())
    # A worker that is already running has to take its leases again, and so reads the marks.
    await database.run(update(leases).values(epoch=leases.c.epoch + 1))
    marked = wake_ups.c.table_id.in_(select(spoilt.c.table_id))
    woken = update(wake_ups).where(marked).values(due_ms=now_ms).returning(wake_ups.c.table_id)
    return len(await database.run(woken))
