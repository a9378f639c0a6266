"""Players' reports of names.

A dismissed report keeps its row, so that its reporter cannot make it again.
"""

from typing import NamedTuple

from sqlalchemy import delete, exists, func, or_, select, text, update

from tenthousand.store import actions
from tenthousand.store.actions import Action
from tenthousand.store.database import Database
from tenthousand.store.schema import bans, games, guests, name_reports, search_keys

_WAITING = ~name_reports.c.dismissed
# The lock skips a guest who is being erased, where the foreign key would fail the statement.
_ADD = text("""
INSERT INTO name_reports (guest, reporter, name, at_ms, dismissed)
SELECT reported.id, reporter.id, reported.name, :now_ms, false
FROM guests AS reported, guests AS reporter
WHERE reported.id = ANY (:guests) AND reported.name = :name AND reporter.id = :reporter
FOR KEY SHARE
ON CONFLICT DO NOTHING
""")
_QUEUE = text("""
WITH queue AS (
    SELECT guest, count(DISTINCT reporter) AS reporters, min(at_ms) AS first_ms,
        max(at_ms) AS last_ms
    FROM name_reports WHERE NOT dismissed GROUP BY guest
), page AS (
    SELECT * FROM queue ORDER BY reporters DESC, first_ms, guest OFFSET :offset LIMIT :limit
)
SELECT waiting, page.*, (SELECT name FROM guests WHERE id = page.guest), ARRAY(
    SELECT name FROM name_reports WHERE guest = page.guest AND NOT dismissed
    GROUP BY name ORDER BY count(*) DESC, min(at_ms), name LIMIT :names
) AS reported_names
FROM (SELECT count(*) AS waiting FROM queue) AS total LEFT JOIN page ON true
ORDER BY reporters DESC, first_ms, guest
""")


class QueuedGuest(NamedTuple):
    guest: str
    reporters: int
    first_ms: int
    last_ms: int
    name: str
    reported_names: list[str]


class StoredReport(NamedTuple):
    is_reporter: bool
    name: str
    at_ms: int


async def seated_at(database: Database, table: str) -> list[str] | None:
    """The guests who have a seat, or None if there is no such table."""
    rows = await database.run(select(games.c.guests).where(games.c.table_id == table))
    return rows[0].guests if rows else None


async def ranked_with_name(
    database: Database, day: str, name: str, *, but: str, limit: int
) -> list[str]:
    """The guests on a day's ranking who have exactly this name."""
    ended = select(search_keys).filter_by(day=day, outcome="ended", mode="daily")
    query = select(guests.c.id).where(
        guests.c.name == name,
        guests.c.id != but,
        exists(ended.where(search_keys.c.guest == guests.c.id)),
        ~exists().where(bans.c.guest == guests.c.id),
    )
    return [row.id for row in await database.run(query.limit(limit))]


async def count_waiting(database: Database, reporter: str) -> tuple[int, int]:
    """How many reports wait in all, and how many of them are this reporter's."""
    own = func.count().filter(name_reports.c.reporter == reporter)
    ((total, by_reporter),) = await database.run(select(func.count(), own).where(_WAITING))
    return total, by_reporter


async def add(
    database: Database, reporter: str, reported: list[str], name: str, now_ms: int
) -> None:
    values = {"reporter": reporter, "guests": reported, "name": name, "now_ms": now_ms}
    await database.run(_ADD, values)


async def read_queue(
    database: Database, *, offset: int, limit: int, names: int
) -> tuple[int, list[QueuedGuest]]:
    """How many guests have reports waiting, and a page of them with their most reported names."""
    rows = await database.run(_QUEUE, {"offset": offset, "limit": limit, "names": names})
    return rows[0].waiting, [QueuedGuest(*row[1:]) for row in rows if row.guest is not None]


async def waiting_names(database: Database, guest: str) -> list[str]:
    query = select(name_reports.c.name).where(name_reports.c.guest == guest, _WAITING).distinct()
    return [row.name for row in await database.run(query)]


async def dismiss(database: Database, action: Action) -> int:
    """Dismiss the waiting reports of the action's target, and count them."""
    change = update(name_reports).where(name_reports.c.guest == action.target, _WAITING)
    dismissed = change.values(dismissed=True).returning(name_reports.c.guest)
    return len(await actions.recorded(database, dismissed, action))


async def close_all(database: Database, guest: str) -> None:
    """Remove every report of a guest, and with it the name that was reported."""
    await database.run(delete(name_reports).where(name_reports.c.guest == guest))


async def involving(database: Database, guest: str) -> list[StoredReport]:
    """The reports that a guest made, and those of their own names, oldest first."""
    is_reporter = name_reports.c.reporter == guest
    query = select(is_reporter, name_reports.c.name, name_reports.c.at_ms).where(
        or_(is_reporter, name_reports.c.guest == guest)
    )
    return [StoredReport(*row) for row in await database.run(query.order_by(name_reports.c.at_ms))]
