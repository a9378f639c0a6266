"""Operators' and auditors' names, and the hashes of their tokens."""

from typing import Literal

from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert

from tenthousand.store.actions import Action, recorded
from tenthousand.store.database import Database
from tenthousand.store.schema import auditors, operators
from tenthousand.store.tokens import token_hash

Role = Literal["auditor", "operator"]

_TABLES = {"auditor": auditors, "operator": operators}


async def add(database: Database, role: Role, name: str, token: str, action: Action) -> bool:
    """Returns False if the name is taken."""
    table = _TABLES[role]
    row = insert(table).values(name=name, token_hash=token_hash(token), created_ms=action.at_ms)
    statement = row.on_conflict_do_nothing().returning(table.c.name)
    return bool(await recorded(database, statement, action))


async def remove(database: Database, role: Role, name: str, action: Action) -> bool:
    """Returns False if nobody in that role has the name."""
    table = _TABLES[role]
    statement = delete(table).where(table.c.name == name).returning(table.c.name)
    return bool(await recorded(database, statement, action))


async def created_ms_by_name(database: Database, role: Role) -> dict[str, int]:
    """The oldest first."""
    rows = await database.run(select(_TABLES[role]).order_by("created_ms"))
    return {row.name: row.created_ms for row in rows}


async def name_with(database: Database, role: Role, token: str) -> str | None:
    rows = await database.run(select(_TABLES[role]).filter_by(token_hash=token_hash(token)))
    return rows[0].name if rows else None
