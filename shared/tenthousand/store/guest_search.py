"""An operator's list of guests.

Postgres's own `lower` and ILIKE depend on the database's locale, and under "C" know only ASCII. So
each name is also stored as `search_name`, in the form that `search_form` gives. No index finds a
part of a text without an extension, so a search reads `guests_by_time`, which holds those forms,
from the newest guest until its page is full.
"""

import unicodedata
from typing import NamedTuple

from sqlalchemy import text

from tenthousand.game.names import without_invisible
from tenthousand.store.database import Database

_WITH_DETAILS = """
SELECT id, name, created_ms, ban.at_ms, ban.reason, (
    SELECT coalesce(sum(running + finished), 0) FROM list_counts
    WHERE list = found.guest AND parent = '{{}}'
)
FROM ({found}) AS found (guest, sort_ms),
    LATERAL (SELECT * FROM guests WHERE id = found.guest LIMIT 1) AS stored
    LEFT JOIN LATERAL (SELECT * FROM bans WHERE guest = found.guest LIMIT 1) AS ban ON true
ORDER BY sort_ms DESC, id DESC
"""
_BY_NAME = """
SELECT id, created_ms FROM guests WHERE strpos(search_name, :part) > 0 {also}
ORDER BY created_ms DESC, id DESC OFFSET :offset LIMIT :limit
"""
# Few guests are banned, so each is looked up by id. The inner LIMIT holds the planner to that.
_BANNED_BY_NAME = """
SELECT guest, at_ms FROM (SELECT * FROM bans ORDER BY at_ms DESC, guest DESC) AS bans,
    LATERAL (SELECT search_name FROM guests WHERE id = guest LIMIT 1) AS named
WHERE strpos(search_name, :part) > 0
ORDER BY at_ms DESC, guest DESC OFFSET :offset LIMIT :limit
"""
_SEARCHES = {
    None: _BY_NAME.format(also=""),
    False: _BY_NAME.format(also="AND NOT EXISTS (SELECT FROM bans WHERE guest = id)"),
    True: _BANNED_BY_NAME,
}


class FoundGuest(NamedTuple):
    id: str
    name: str
    created_ms: int
    banned_ms: int | None
    ban_reason: str | None
    tables: int


def search_form(name: str) -> str:
    """Case, Unicode form, spaces and invisible characters set aside. A change needs a migration.

    The upper case and the replacement make Turkish's dotted and dotless letters all read as "i".
    """
    folded = unicodedata.normalize("NFKC", name).upper().casefold().replace("i\u0307", "i")
    return unicodedata.normalize("NFKC", without_invisible(folded))


async def with_id(database: Database, guest: str) -> FoundGuest | None:
    found = await _read(database, "SELECT CAST(:id AS text), 0", {"id": guest})
    return found[0] if found else None


async def find(
    database: Database, part: str, *, banned: bool | None, offset: int, limit: int
) -> list[FoundGuest]:
    """The guests whose name has this part: the newest first, or of the banned, the latest ban."""
    values = {"part": search_form(part), "offset": offset, "limit": limit}
    return await _read(database, _SEARCHES[banned], values)


async def _read(database: Database, found: str, values: dict[str, object]) -> list[FoundGuest]:
    rows = await database.run(text(_WITH_DETAILS.format(found=found)), values)
    return [FoundGuest(*row) for row in rows]
