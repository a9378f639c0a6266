"""Guests' ids and names, the hashes of their tokens, and which daily tables are theirs."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import ARRAY, Text, any_, bindparam, delete, exists, func, select, text, update

from tenthousand.store import actions
from tenthousand.store.actions import Action
from tenthousand.store.database import Database
from tenthousand.store.guest_search import search_form
from tenthousand.store.schema import bans, daily_tables, guest_tokens, guests
from tenthousand.store.tokens import token_hash

_ADD = text("""
WITH guest AS (
    INSERT INTO guests (id, name, search_name, created_ms) VALUES (:id, :name, :form, :now_ms)
)
INSERT INTO guest_tokens (token_hash, guest, created_ms) VALUES (:hash, :id, :now_ms)
""")
_HAS_TOKEN = guest_tokens.c.token_hash == bindparam("hash")
_IS_BANNED = exists().where(bans.c.guest == guests.c.id)
_GUESTS = select(guests.c.id, guests.c.name, _IS_BANNED)
_BY_TOKEN = _GUESTS.join(guest_tokens).where(_HAS_TOKEN)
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
    (SELECT taken_ms FROM tickets WHERE guest = :guest),
    (SELECT at_ms FROM bans WHERE guest = :guest),
    cardinality(erased_names),
    EXISTS(SELECT FROM logins WHERE guest = :guest)
FROM guests WHERE id = :guest
""")
_BY_IDS = _GUESTS.where(guests.c.id == any_(bindparam("guests", type_=ARRAY(Text))))


class _Hidden(str):
    __slots__ = ()


# A banned guest's name is empty, like an erased one. `name is BANNED` tells the two apart.
BANNED = _Hidden()


class StoredGuest(NamedTuple):
    name: str
    created_ms: int
    tokens_ms: list[int]  # when each was made
    transfers_ms: list[int]  # when each expires
    ticket_ms: int | None
    banned_ms: int | None
    erased_names: int
    has_login: bool


async def add(database: Database, guest: str, name: str, token: str, now_ms: int) -> None:
    values = {"id": guest, "name": name, "form": search_form(name), "now_ms": now_ms}
    await database.run(_ADD, values | {"hash": token_hash(token)})


async def with_token(database: Database, token: str) -> tuple[str, str, bool] | None:
    """The id and the name of the guest who has this token, and whether they are banned."""
    rows = await database.run(_BY_TOKEN, {"hash": token_hash(token)})
    return tuple(rows[0]) if rows else None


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
    """Names by id, as anyone may see them. A guest who was erased has no entry."""
    rows = await database.run(_BY_IDS, {"guests": list(ids)})
    return {guest: BANNED if is_banned else name for guest, name, is_banned in rows}


async def read_names_for_operator(database: Database, ids: Iterable[str | None]) -> dict[str, str]:
    """Banned guests are named too."""
    return {row.id: row.name for row in await database.run(_BY_IDS, {"guests": list(ids)})}


async def set_name(database: Database, guest: str, name: str, name_hash: bytes) -> bool:
    """False if an operator has erased a name of theirs with this hash."""
    is_allowed = func.array_position(guests.c.erased_names, name_hash).is_(None)
    change = update(guests).where(guests.c.id == guest, is_allowed).returning(guests.c.id)
    return bool(await database.run(change.values(name=name, search_name=search_form(name))))


async def erase_name(database: Database, name: str, barred: list[bytes], action: Action) -> bool:
    """Keep only the hashes in `barred`. False if the action's target no longer has that name."""
    hashes = guests.c.erased_names + barred
    change = update(guests).where(guests.c.id == action.target, guests.c.name == name)
    change = change.values(name="", search_name="", erased_names=hashes).returning(guests.c.id)
    return bool(await actions.recorded(database, change, action))


async def remove_tokens(database: Database, action: Action) -> None:
    tokens = delete(guest_tokens).where(guest_tokens.c.guest == action.target)
    await actions.recorded(database, tokens.returning(guest_tokens.c.guest), action)


async def remove(database: Database, guest: str) -> None:
    """The guest's tokens, transfer codes and claims to daily tables go too."""
    await database.run(delete(guests).where(guests.c.id == guest))
