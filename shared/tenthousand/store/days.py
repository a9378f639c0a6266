"""Each day's seed, and how many of the day's announcements have been published."""

from sqlalchemy import bindparam, select, text, update
from sqlalchemy.dialects.postgresql import insert

from tenthousand.store.database import Database
from tenthousand.store.schema import days

_SEED = select(days.c.seed).where(days.c.day == bindparam("day"))
_CLAIM = text("""
UPDATE days SET claimed_until = now() + interval '5 s'
WHERE day = :day AND announcements = :made AND (claimed_until IS NULL OR claimed_until < now())
RETURNING seed
""")


async def read_day_seed(database: Database, day: str) -> bytes | None:
    rows = await database.run(_SEED, {"day": day})
    return bytes(rows[0].seed) if rows else None


async def add_seed(database: Database, day: str, seed: bytes) -> None:
    """A day that already has a seed keeps it."""
    row = insert(days).values(day=day, seed=seed, announcements=0)
    await database.run(row.on_conflict_do_nothing())


async def announcements_made(database: Database, *, fewer_than: int) -> dict[str, int]:
    query = select(days.c.day, days.c.announcements).where(days.c.announcements < fewer_than)
    return {row.day: row.announcements for row in await database.run(query)}


async def claim_announcement(database: Database, day: str, made: int) -> bytes | None:
    """Reserve the day's next announcement for 5 s. Returns the seed, or None if it is taken."""
    rows = await database.run(_CLAIM, {"day": day, "made": made})
    return bytes(rows[0].seed) if rows else None


async def finish_announcement(database: Database, day: str, made: int) -> None:
    claimed = update(days).where(days.c.day == day, days.c.announcements == made)
    await database.run(claimed.values(announcements=made + 1, claimed_until=None))
