"""Guests' ids and names, the hashes of their tokens, and which daily tables are theirs."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import ARRAY, Text, any_, bindparam, delete, select, text, update

from tenthousand.store.database import Database
from tenthousand.store.schema import daily_tables, guest_tokens, guests
from tenthousand.store.tokens import token_hash

_ADD = text("""
WITH guest AS (INSERT INTO guests (id, name, created_ms) VALUES (:id, :name, :now_ms))
INSERT INTO guest_tokens (token_hash, guest, created_ms) VALUES (:hash, :id, :now_ms)
""")
_HAS_TOKEN = guest_tokens.c.token_hash == bindparam("hash")
_BY_TOKEN = select(guests.c.id, guests.c.name).join(guest_tokens).where(_HAS_TOKEN)
_DAILY_TABLE = select(daily_tables.c.table_id).where(
    _HAS_TOKEN, daily_tables.c.guest == guest_tokens.c.guest, daily_tables.c.day == bindparam("day")
)
# The update changes nothing. It makes the statement return a row that is already there.
_CLAIM_DAILY_TABLE = text("""
INSERT INTO daily_tables (guest, day, table_id)
SELECT id, :day, :table FROM guests WHERE id = :guest FOR KEY SHARE
ON CONFLICT (guest, day) DO UPDATE SET day = excluded.day RETURNING table_id
""")
_ALL = text("""
SELECT name, created_ms,
    ARRAY(SELECT created_ms FROM guest_tokens WHERE guest = id ORDER BY 1),
    ARRAY(SELECT expires_ms FROM transfers WHERE guest = id ORDER BY 1),
    (SELECT taken_ms FROM tickets WHERE guest = :guest)
FROM guests WHERE id = :guest
""")
_NAMES = select(guests.c.id, guests.c.name).where(
    guests.c.id == any_(bindparam("guests", type_=ARRAY(Text)))
)


class StoredGuest(NamedTuple):
    name: str
    created_ms: int
    tokens_ms: list[int]  # when each was made
    transfers_ms: list[int]  # when each expires
    ticket_ms: int | None


async def add(database: Database, guest: str, name: str, token: str, now_ms: int) -> None:
    await database.run(
        _ADD, {"id": guest, "name": name, "hash": token_hash(token), "now_ms": now_ms}
    )


async def with_token(database: Database, token: str) -> tuple[str, str] | None:
    """The id and the name of the guest who has this token."""
    rows = await database.run(_BY_TOKEN, {"hash": token_hash(token)})
    return (rows[0].id, rows[0].name) if rows else None


async def read_all(database: Database, guest: str) -> StoredGuest | None:
    rows = await database.run(_ALL, {"guest": guest})
    return StoredGuest(*rows[0]) if rows else None


async def claim_daily_table(database: Database, guest: str, day: str, table: str) -> str | None:
    """The table that the guest claimed first on that day, or None if the guest was erased."""
    rows = await database.run(_CLAIM_DAILY_TABLE, {"guest": guest, "day": day, "table": table})
    return rows[0].table_id if rows else None


async def daily_table_of(database: Database, token: str, day: str) -> str | None:
    rows = await database.run(_DAILY_TABLE, {"hash": token_hash(token), "day": day})
    return rows[0].table_id if rows else None


async def read_names(database: Database, ids: Iterable[str | None]) -> dict[str, str]:
    """Names by id. A guest who was erased has no entry."""
    return {row.id: row.name for row in await database.run(_NAMES, {"guests": list(ids)})}


async def set_name(database: Database, guest: str, name: str) -> None:
    await database.run(update(guests).where(guests.c.id == guest).values(name=name))


async def remove(database: Database, guest: str) -> None:
    """The guest's tokens, transfer codes and claims to daily tables go too."""
    await database.run(delete(guests).where(guests.c.id == guest))
