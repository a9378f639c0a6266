"""The operators' notice to players. Its table has one row, or none."""

from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert

from tenthousand.game.notice import NO_NOTICE, Notice
from tenthousand.store.actions import Action, recorded
from tenthousand.store.database import Database
from tenthousand.store.schema import notice


async def read(database: Database) -> Notice:
    rows = await database.run(select(notice.c.message, notice.c.closed))
    return Notice(*rows[0]) if rows else NO_NOTICE


async def write(database: Database, message: str, action: Action, *, closed: bool) -> None:
    """Writing the notice that is already there changes nothing, and is not recorded."""
    row = insert(notice).values(only_row=True, message=message, closed=closed)
    change = row.on_conflict_do_update(
        notice.primary_key,
        set_={"message": message, "closed": closed},
        where=(notice.c.message != message) | (notice.c.closed != closed),
    )
    await recorded(database, change.returning(notice.c.closed), action)


async def remove(database: Database, action: Action) -> None:
    await recorded(database, delete(notice).returning(notice.c.closed), action)
