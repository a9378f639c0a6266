"""Read a table back from its committed log."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import ARRAY, Text, any_, bindparam, select

from tenthousand.game.state import State
from tenthousand.store.database import Database
from tenthousand.store.events import UnreadableLog, fold_lines, read_lines
from tenthousand.store.schema import days, guests

__all__ = ["StoredTable", "UnreadableLog", "fold_lines", "read_lines"]

_NAMES = select(guests.c.id, guests.c.name).where(
    guests.c.id == any_(bindparam("guests", type_=ARRAY(Text)))
)
_DAY_SEED = select(days.c.seed).where(days.c.day == bindparam("day"))


class StoredTable(NamedTuple):
    lines: list[bytes]
    state: State
    names: dict[str, str]


async def read_table(database: Database, table: str) -> StoredTable | None:
    lines = await read_lines(database, table)
    if not lines:
        return None
    state = fold_lines(table, lines)
    return StoredTable(lines, state, await read_names(database, (s.guest for s in state.people)))


async def read_names(database: Database, ids: Iterable[str | None]) -> dict[str, str]:
    """A guest who was erased has no entry."""
    return {row.id: row.name for row in await database.run(_NAMES, {"guests": list(ids)})}


async def read_day_seed(database: Database, day: str) -> bytes | None:
    rows = await database.run(_DAY_SEED, {"day": day})
    return bytes(rows[0].seed) if rows else None
