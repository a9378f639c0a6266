"""Choose the games whose throws the site's dice statistics count."""

from typing import NamedTuple

from sqlalchemy import or_, select

from tenthousand.store.database import Database
from tenthousand.store.schema import games


class SampledGame(NamedTuple):
    table: str
    finished_ms: int


async def last_finished(database: Database, first_sealed_day: str, limit: int) -> list[SampledGame]:
    """The newest first. Practice, sealed games and tables that never started are left out."""
    query = select(games.c.table_id, games.c.finished_ms).where(
        games.c.finished_ms.is_not(None),
        games.c.started_ms.is_not(None),
        games.c.mode != "practice",
        or_(games.c.mode != "daily", games.c.day < first_sealed_day),
    )
    rows = await database.run(query.order_by(games.c.finished_ms.desc()).limit(limit))
    return [SampledGame(*row) for row in rows]
