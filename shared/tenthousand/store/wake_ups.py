"""When each table next needs its owner. The owner writes these rows along with its events."""

from sqlalchemy import bindparam, select

from tenthousand.store.database import Database
from tenthousand.store.schema import wake_ups

_DUE = (
    select(wake_ups.c.table_id, wake_ups.c.due_ms)
    .where(wake_ups.c.due_ms <= bindparam("by_ms"))
    .order_by(wake_ups.c.due_ms)
    .limit(bindparam("limit"))
)


async def due(database: Database, *, by_ms: int, limit: int) -> list[tuple[str, int]]:
    """Each due table's id and due time, the most overdue first."""
    rows = await database.run(_DUE, {"by_ms": by_ms, "limit": limit})
    return [(row.table_id, row.due_ms) for row in rows]


async def due_ms_of(database: Database, table: str) -> int | None:
    rows = await database.run(select(wake_ups.c.due_ms).where(wake_ups.c.table_id == table))
    return rows[0].due_ms if rows else None
