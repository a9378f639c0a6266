"""The queue of Find a game. A ticket waits, is matched to a table's id, and is then seated."""

from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, select, text, update
from sqlalchemy.dialects.postgresql import insert

from tenthousand.store.database import Database
from tenthousand.store.schema import tickets

_WAITING = ~tickets.c.seated & tickets.c.table_id.is_(None)
_TOUCH = (
    update(tickets)
    .where(tickets.c.guest == bindparam("holder"))
    .values(seen_ms=bindparam("now_ms"))
    .returning(tickets)
)
_QUEUE = select(func.count(), func.min(tickets.c.taken_ms)).where(
    _WAITING, tickets.c.seen_ms >= bindparam("seen_since_ms")
)
_UNSEATED = select(tickets).where(~tickets.c.seated).order_by(tickets.c.taken_ms, tickets.c.guest)
# A ticket that was cancelled, or that another scheduler has matched, drops out of `free` once its
# row is locked. The count then differs, and nothing is updated.
_MATCH = text("""
WITH free AS (
    SELECT guest FROM tickets WHERE guest = ANY (CAST(:guests AS text[])) AND table_id IS NULL
    ORDER BY guest FOR UPDATE
)
UPDATE tickets SET table_id = :table
WHERE guest IN (TABLE free)
    AND (SELECT count(*) FROM free) = cardinality(CAST(:guests AS text[]))
RETURNING guest
""")


class StoredTicket(NamedTuple):
    guest: str
    taken_ms: int
    seen_ms: int
    table: str | None
    seated: bool


async def add(database: Database, guest: str, now_ms: int) -> None:
    """A guest who already has a ticket keeps it."""
    row = insert(tickets).values(guest=guest, taken_ms=now_ms, seen_ms=now_ms, seated=False)
    await database.run(row.on_conflict_do_nothing())


async def touch(database: Database, guest: str, now_ms: int) -> StoredTicket | None:
    """Record that the guest is still there, and return their ticket."""
    rows = await database.run(_TOUCH, {"holder": guest, "now_ms": now_ms})
    return StoredTicket(*rows[0]) if rows else None


async def count_waiting(database: Database, *, seen_since_ms: int) -> tuple[int, int | None]:
    """How many tickets wait, and when the oldest was taken."""
    ((count, oldest_ms),) = await database.run(_QUEUE, {"seen_since_ms": seen_since_ms})
    return count, oldest_ms


async def unseated(database: Database) -> list[StoredTicket]:
    """The oldest first."""
    return [StoredTicket(*row) for row in await database.run(_UNSEATED)]


async def match(database: Database, guests: list[str], table: str) -> bool:
    """Give the table's id to all of these guests' tickets, or to none."""
    return bool(await database.run(_MATCH, {"guests": guests, "table": table}))


async def mark_seated(database: Database, guests: list[str], table: str) -> None:
    matched = update(tickets).where(tickets.c.guest.in_(guests), tickets.c.table_id == table)
    await database.run(matched.values(seated=True))


async def remove_waiting(database: Database, guest: str) -> None:
    await database.run(delete(tickets).where(tickets.c.guest == guest, _WAITING))


async def remove_matched(database: Database, guest: str, table: str) -> None:
    await database.run(delete(tickets).where(tickets.c.guest == guest, tickets.c.table_id == table))


async def expire_waiting(database: Database, *, seen_before_ms: int) -> None:
    await database.run(delete(tickets).where(_WAITING, tickets.c.seen_ms < seen_before_ms))


async def expire_seated(database: Database, *, taken_before_ms: int) -> None:
    old = tickets.c.taken_ms < taken_before_ms
    await database.run(delete(tickets).where(tickets.c.seated, old))
