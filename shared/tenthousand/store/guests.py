"""Guests' ids and names, and the hashes of their tokens."""

from collections.abc import Iterable

from sqlalchemy import ARRAY, Text, any_, bindparam, delete, insert, select, update

from tenthousand.store.database import Database
from tenthousand.store.schema import guests
from tenthousand.store.tokens import token_hash

_BY_TOKEN = select(guests.c.id, guests.c.name).where(guests.c.token_hash == bindparam("hash"))
_NAMES = select(guests.c.id, guests.c.name).where(
    guests.c.id == any_(bindparam("guests", type_=ARRAY(Text)))
)


async def add(database: Database, guest: str, name: str, token: str, now_ms: int) -> None:
    row = {"id": guest, "name": name, "token_hash": token_hash(token), "created_ms": now_ms}
    await database.run(insert(guests), row)


async def with_token(database: Database, token: str) -> tuple[str, str] | None:
    """The id and the name of the guest who has this token."""
    rows = await database.run(_BY_TOKEN, {"hash": token_hash(token)})
    return (rows[0].id, rows[0].name) if rows else None


async def read_names(database: Database, ids: Iterable[str | None]) -> dict[str, str]:
    """Names by id. A guest who was erased has no entry."""
    return {row.id: row.name for row in await database.run(_NAMES, {"guests": list(ids)})}


async def set_name(database: Database, guest: str, name: str) -> None:
    await database.run(update(guests).where(guests.c.id == guest).values(name=name))


async def remove(database: Database, guest: str) -> None:
    await database.run(delete(guests).where(guests.c.id == guest))
