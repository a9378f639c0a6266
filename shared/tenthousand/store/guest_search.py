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
SELECT found.id, (SELECT name FROM guests WHERE id = found.id), created_ms, ban.at_ms, ban.reason, (
    SELECT coalesce(sum(running + finished), 0) FROM list_counts
    WHERE list = found.id AND parent = '{{}}'
)
FROM ({found}) AS found LEFT JOIN LATERAL (
    SELECT * FROM bans WHERE guest = found.id LIMIT 1
) AS ban ON true
ORDER BY created_ms DESC, id DESC
"""
_IS_BANNED = {
    None: "true",
    True: "EXISTS (SELECT FROM bans WHERE guest = id)",
    False: "NOT EXISTS (SELECT FROM bans WHERE guest = id)",
}
_BY_ID = "SELECT id, created_ms FROM guests WHERE id = :id AND {banned}"
_BY_NAME = """
SELECT id, created_ms FROM guests WHERE strpos(search_name, :part) > 0 AND {banned}
ORDER BY created_ms DESC, id DESC OFFSET :offset LIMIT :limit
"""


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


async def with_id(
    database: Database, guest: str, *, banned: bool | None = None
) -> FoundGuest | None:
    found = await _read(database, _BY_ID, banned, {"id": guest})
    return found[0] if found else None


async def find(
    database: Database, part: str, *, banned: bool | None, offset: int, limit: int
) -> list[FoundGuest]:
    """The guests whose name has this part, the newest first."""
    values = {"part": search_form(part), "offset": offset, "limit": limit}
    return await _read(database, _BY_NAME, banned, values)


async def _read(
    database: Database, found: str, banned: bool | None, values: dict[str, object]
) -> list[FoundGuest]:
    statement = _WITH_DETAILS.format(found=found.format(banned=_IS_BANNED[banned]))
    return [FoundGuest(*row) for row in await database.run(text(statement), values)]
