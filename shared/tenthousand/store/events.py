"""Read a table's log."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import msgspec
from sqlalchemy import bindparam, select, text

from tenthousand.game.events import decode_event
from tenthousand.game.evolve import fold
from tenthousand.game.state import State
from tenthousand.store.database import Database, UnreadableLog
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
_LOGS = text("""
SELECT table_id, seed, due_ms, accepted.*,
    EXISTS (SELECT FROM spoilt WHERE table_id = seeds.table_id) AS spoilt,
    ARRAY(SELECT body FROM events WHERE table_id = seeds.table_id ORDER BY seq) AS lines
FROM seeds LEFT JOIN wake_ups USING (table_id), LATERAL (
    SELECT array_agg(guest) AS guests, array_agg(command) AS commands,
        array_agg(first_seq) AS firsts, array_agg(last_seq) AS lasts
    FROM receipts WHERE table_id = seeds.table_id
) AS accepted
WHERE table_id = ANY (CAST(:tables AS text[]))
""")


class StoredLog(NamedTuple):
    """A table's events, with all else that its owner needs."""

    table: str
    lines: list[bytes]
    seed: bytes
    receipts: dict[tuple[str, str], tuple[int, int]]  # (guest, command id): first and last `seq`
    wake_ms: int | None
    spoilt: bool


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


async def read_logs(database: Database, tables: Collection[str]) -> dict[str, StoredLog]:
    logs = {}
    for row in await database.run(_LOGS, {"tables": list(tables)}):
        accepted = (row.guests, row.commands, row.firsts, row.lasts) if row.guests else ()
        receipts = {
            (guest, command.decode()): (first, last)
            for guest, command, first, last in zip(*accepted, strict=True)
        }
        lines = [line.encode() for line in row.lines]
        logs[row.table_id] = StoredLog(
            row.table_id, lines, row.seed, receipts, row.due_ms, row.spoilt
        )
    return logs


def fold_lines(table: str, lines: Iterable[bytes]) -> State:
    try:
        return fold(map(decode_event, lines))
    except (msgspec.DecodeError, ValueError) as error:
        cause = ValueError(f"the log of table {table} cannot be read: {error}")
        raise UnreadableLog(cause) from None
