"""Read a table back from its committed log."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from sqlalchemy import ARRAY, Text, any_, bindparam, select

from tenthousand.game.events import decode_event
from tenthousand.game.evolve import fold
from tenthousand.game.state import State
from tenthousand.store.database import Database, StoreFailed
from tenthousand.store.schema import days, events, guests

LAST_SEQ = 2**31 - 1

_LINES = (
    select(events.c.body)
    .where(events.c.table_id == bindparam("table"))
    .where(events.c.seq.between(bindparam("first"), bindparam("last")))
    .order_by(events.c.seq)
)
_NAMES = select(guests.c.id, guests.c.name).where(
    guests.c.id == any_(bindparam("guests", type_=ARRAY(Text)))
)
_DAY_SEED = select(days.c.seed).where(days.c.day == bindparam("day"))


class UnreadableLog(StoreFailed):
    """Trying again will not help. A newer release may have written it."""


class StoredTable(NamedTuple):
    lines: list[bytes]
    state: State
    names: dict[str, str]


async def read_lines(
    database: Database, table: str, *, first: int = 1, last: int = LAST_SEQ
) -> list[bytes]:
    """Events exactly as they were written."""
    rows = await database.run(_LINES, {"table": table, "first": first, "last": last})
    return [body.encode() for (body,) in rows]


async def read_table(database: Database, table: str) -> StoredTable | None:
    lines = await read_lines(database, table)
    if not lines:
        return None
    state = fold_lines(table, lines)
    return StoredTable(lines, state, await read_names(database, (s.guest for s in state.people)))


def fold_lines(table: str, lines: Iterable[bytes]) -> State:
    try:
        return fold(map(decode_event, lines))
    except (msgspec.DecodeError, ValueError) as error:
        cause = ValueError(f"the log of table {table} cannot be read: {error}")
        raise UnreadableLog(cause) from None


async def read_names(database: Database, ids: Iterable[str | None]) -> dict[str, str]:
    """A guest who was erased has no entry."""
    return {row.id: row.name for row in await database.run(_NAMES, {"guests": list(ids)})}


async def read_day_seed(database: Database, day: str) -> bytes | None:
    rows = await database.run(_DAY_SEED, {"day": day})
    return bytes(rows[0].seed) if rows else None
