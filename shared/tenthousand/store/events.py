"""Read a table's log."""

from collections.abc import Collection, Iterable

import msgspec
from sqlalchemy import bindparam, select, text

from tenthousand.game.events import decode_event
from tenthousand.game.evolve import fold
from tenthousand.game.state import State
from tenthousand.store.database import Database, StoreFailed
from tenthousand.store.schema import events

MAX_SEQ = 2**31 - 1

_LINES = (
    select(events.c.body)
    .where(events.c.table_id == bindparam("table"))
    .where(events.c.seq.between(bindparam("first"), bindparam("last")))
    .order_by(events.c.seq)
)
_LAST_SEQS = text("""
SELECT id, (SELECT max(seq) FROM events WHERE table_id = id)
FROM unnest(CAST(:tables AS text[])) AS id
""")


class UnreadableLog(StoreFailed):
    """A log cannot be decoded, so trying again will not help. A newer release may have made it."""


async def read_lines(
    database: Database, table: str, *, first: int = 1, last: int = MAX_SEQ
) -> list[bytes]:
    """The events from `first` to `last`, exactly as they were written."""
    rows = await database.run(_LINES, {"table": table, "first": first, "last": last})
    return [body.encode() for (body,) in rows]


async def read_last_seqs(database: Database, tables: Collection[str]) -> dict[str, int]:
    """A table that does not exist has no entry."""
    rows = await database.run(_LAST_SEQS, {"tables": list(tables)})
    return {table: seq for table, seq in rows if seq is not None}


def fold_lines(table: str, lines: Iterable[bytes]) -> State:
    try:
        return fold(map(decode_event, lines))
    except (msgspec.DecodeError, ValueError) as error:
        cause = ValueError(f"the log of table {table} cannot be read: {error}")
        raise UnreadableLog(cause) from None
