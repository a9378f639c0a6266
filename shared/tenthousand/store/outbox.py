"""Each partition's events in order, and its relay cursor, which says how many JetStream has."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import text

from tenthousand.store.database import Database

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
    """By partition, the events that follow its position in `cursors`."""
    events = defaultdict(list)
    rows = await database.run(_READ, {**_columns(cursors), "limit": limit_each})
    for partition, position, table, event_type, body in rows:
        events[partition].append(OutboxEvent(position, table, event_type, body.encode()))
    return events


async def save_cursors(database: Database, cursors: Mapping[int, int]) -> None:
    await database.run(_SAVE, _columns(cursors))


def _columns(cursors: Mapping[int, int]) -> dict[str, list[int]]:
    return {"partitions": list(cursors), "positions": list(cursors.values())}
