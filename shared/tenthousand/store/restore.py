"""The statements that follow a restore from a backup."""

from datetime import datetime

from sqlalchemy import func, select, update
from sqlalchemy.dialects.postgresql import insert

from tenthousand.store.database import Database
from tenthousand.store.schema import games, leases, spoilt, wake_ups, workers


async def latest_worker_expiry(database: Database) -> datetime | None:
    """None if every worker has expired."""
    latest = select(func.max(workers.c.expires_at)).where(workers.c.expires_at > func.now())
    expiry: datetime | None = (await database.run(latest))[0][0]
    return expiry


async def mark_running_tables(database: Database, now_ms: int) -> int:
    """An owner closes a marked table before it does anything else. Returns how many there are."""
    running = select(games.c.table_id).where(games.c.finished_ms.is_(None))
    await database.run(insert(spoilt).from_select(["table_id"], running).on_conflict_do_nothing())
    # A new epoch makes any running worker reload its tables, and so see the marks.
    await database.run(update(leases).values(epoch=leases.c.epoch + 1))
    marked = wake_ups.c.table_id.in_(select(spoilt.c.table_id))
    woken = update(wake_ups).where(marked).values(due_ms=now_ms).returning(wake_ups.c.table_id)
    return len(await database.run(woken))
