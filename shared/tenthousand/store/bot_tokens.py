"""Outside bots' names, and the hashes of their tokens."""

from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert

from tenthousand.store.actions import Action, recorded
from tenthousand.store.database import Database
from tenthousand.store.schema import bot_tokens
from tenthousand.store.tokens import token_hash


async def put(database: Database, name: str, token: str, action: Action) -> None:
    """This replaces the name's earlier token."""
    values = {"token_hash": token_hash(token), "created_ms": action.at_ms}
    row = insert(bot_tokens).values(name=name, **values)
    statement = row.on_conflict_do_update(index_elements=["name"], set_=values)
    await recorded(database, statement.returning(bot_tokens.c.name), action)


async def remove(database: Database, name: str, action: Action) -> bool:
    """Returns False if the name has no token."""
    statement = delete(bot_tokens).filter_by(name=name).returning(bot_tokens.c.name)
    return bool(await recorded(database, statement, action))


async def created_ms_by_name(database: Database) -> dict[str, int]:
    """The oldest first."""
    rows = await database.run(select(bot_tokens).order_by("created_ms"))
    return {row.name: row.created_ms for row in rows}


async def name_with(database: Database, token: str) -> str | None:
    rows = await database.run(select(bot_tokens).filter_by(token_hash=token_hash(token)))
    return rows[0].name if rows else None


async def every_hash(database: Database) -> set[bytes]:
    return {row.token_hash for row in await database.run(select(bot_tokens.c.token_hash))}
