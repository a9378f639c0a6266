"""Each partition's events in order, and its relay cursor, which says how many JetStream has."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import func, select, text

from tenthousand.store.database import Database
from tenthousand.store.schema import events, relay_cursors

# For a row of `relay_cursors`, the last position that its partition has used. Packing may have
# removed the last events, but only those up to the cursor.
LAST_POSITION = func.greatest(
    select(func.max(events.c.position))
    .where(events.c.partition == relay_cursors.c.partition)
    .scalar_subquery(),
    relay_cursors.c.position,
)

_READ = text("""
SELECT next.* FROM unnest(CAST(:partitions AS smallint[]), CAST(:positions AS bigint[]))
    AS relayed (partition, position),
LATERAL (
    SELECT partition, position, table_id, type, body FROM events
    WHERE partition = relayed.partition AND position > relayed.position
    ORDER BY position LIMIT :limit
) AS next
ORDER BY partition, position
""")
_SAVE = text("""
UPDATE relay_cursors SET position = relayed.position
FROM unnest(CAST(:partitions AS smallint[]), CAST(:positions AS bigint[]))
    AS relayed (partition, position)
WHERE relay_cursors.partition = relayed.partition AND relay_cursors.position < relayed.position
""")


class OutboxEvent(NamedTuple):
    position: int
    table: str
    type: str
    line: bytes


async def read_after(
    database: Database, cursors: Mapping[int, int], *, limit_each: int
) -> dict[int, list[OutboxEvent]]:
    """By partition, the unpacked events that follow its position in `cursors`."""
    found = defaultdict(list)
    rows = await database.run(_READ, {**_columns(cursors), "limit": limit_each})
    for partition, position, table, event_type, body in rows:
        found[partition].append(OutboxEvent(position, table, event_type, body.encode()))
    return found


async def read_cursors(database: Database) -> dict[int, int]:
    return {row.partition: row.position for row in await database.run(select(relay_cursors))}


async def save_cursors(database: Database, cursors: Mapping[int, int]) -> None:
    await database.run(_SAVE, _columns(cursors))


def _columns(cursors: Mapping[int, int]) -> dict[str, list[int]]:
    return {"partitions": list(cursors), "positions": list(cursors.values())}
