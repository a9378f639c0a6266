"""The list of forbidden words. It is one row, so that it is always replaced as a whole."""

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from tenthousand.store import actions
from tenthousand.store.actions import Action
from tenthousand.store.database import Database
from tenthousand.store.schema import forbidden_words

_READ = select(forbidden_words.c.words)


async def read(database: Database) -> list[str]:
    rows = await database.run(_READ)
    return rows[0].words if rows else []


async def replace(database: Database, words: list[str], action: Action) -> None:
    """The action is not recorded if the list was the same already."""
    row = insert(forbidden_words).values(id=1, words=words)
    change = row.on_conflict_do_update(
        index_elements=["id"],
        set_={"words": row.excluded.words},
        where=forbidden_words.c.words != row.excluded.words,
    )
    await actions.recorded(database, change.returning(forbidden_words.c.id), action)
