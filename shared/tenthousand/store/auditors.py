"""Auditors' names, and the hashes of their tokens."""

from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert

from tenthousand.store.database import Database
from tenthousand.store.schema import auditors
from tenthousand.store.tokens import token_hash


async def add(database: Database, name: str, token: str, now_ms: int) -> bool:
    """Returns False if the name is taken."""
    row = insert(auditors).values(name=name, token_hash=token_hash(token), created_ms=now_ms)
    return bool(await database.run(row.on_conflict_do_nothing().returning(auditors.c.name)))


async def remove(database: Database, name: str) -> bool:
    """Returns False if there is no such auditor."""
    statement = delete(auditors).where(auditors.c.name == name).returning(auditors.c.name)
    return bool(await database.run(statement))


async def created_ms_by_name(database: Database) -> dict[str, int]:
    """The oldest first."""
    rows = await database.run(select(auditors).order_by(auditors.c.created_ms))
    return {row.name: row.created_ms for row in rows}


async def is_auditor(database: Database, token: str) -> bool:
    known = select(auditors.c.name).where(auditors.c.token_hash == token_hash(token))
    return bool(await database.run(known))
