"""Read a table's log, which is its pack, if it has one, followed by its rows in `events`."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Row, text

from tenthousand.game.events import decode_event
from tenthousand.game.evolve import fold
from tenthousand.game.state import State
from tenthousand.game.times import to_text
from tenthousand.store.commits import Receipt
from tenthousand.store.database import Database, UnreadableLog
from tenthousand.store.pack_format import Contents, Pack, unpack

MAX_SEQ = 2**31 - 1

# `pack_from` and `receipts_from` read the columns that these two select.
PACK = "packs.format, packs.last_seq, packs.digest, packs.body"
RECEIPTS = """
SELECT array_agg(guest) AS guests, array_agg(command) AS commands,
    array_agg(first_seq) AS firsts, array_agg(last_seq) AS lasts
FROM receipts
"""

_LINES = text(f"""
SELECT {PACK}, ARRAY(
    SELECT body FROM events WHERE table_id = :table AND seq BETWEEN :first AND :last ORDER BY seq
) AS lines
FROM (SELECT) AS one_row LEFT JOIN packs ON table_id = :table AND last_seq >= :first
""")
_LAST_SEQS = text("""
SELECT id, coalesce(
    (SELECT max(seq) FROM events WHERE table_id = id),
    (SELECT last_seq FROM packs WHERE table_id = id)
)
FROM unnest(CAST(:tables AS text[])) AS id
""")
_LOGS = text(f"""
SELECT table_id, seed, due_ms, {PACK}, accepted.*,
    EXISTS (SELECT FROM spoilt WHERE table_id = seeds.table_id) AS spoilt,
    ARRAY(SELECT body FROM events WHERE table_id = seeds.table_id ORDER BY seq) AS lines
FROM seeds LEFT JOIN wake_ups USING (table_id) LEFT JOIN packs USING (table_id),
    LATERAL ({RECEIPTS} WHERE table_id = seeds.table_id) AS accepted
WHERE table_id = ANY (CAST(:tables AS text[]))
""")
# Walking back from a log's end, a seat's last move is a few rows away. A packed game has no rows.
_LAST_MOVES = text("""
SELECT id, seat, EXISTS (SELECT FROM events WHERE table_id = id AND seq = 1) AS unpacked, (
    SELECT at FROM events, split_part(split_part(body, '"at":"', 2), '"', 1) AS at
    WHERE table_id = id AND type IN ('rolled', 'banked') AND at COLLATE "C" < :until
        AND body LIKE '%"by":"person"%"seat":' || seat || ',%'
    ORDER BY seq DESC LIMIT 1
) AS at
FROM unnest(CAST(:tables AS text[]), CAST(:seats AS integer[])) AS asked (id, seat)
""")


class StoredLog(NamedTuple):
    """A table's events, with all else that its owner needs."""

    table: str
    pack: Pack | None
    rows: Contents
    seed: bytes
    wake_ms: int | None
    spoilt: bool

    def contents(self) -> Contents:
        """Unpacking takes time and can fail, so the caller does it for one table at a time."""
        packed = unpack(self.table, self.pack)
        return Contents(packed.events + self.rows.events, packed.receipts + self.rows.receipts)


async def read_lines(
    database: Database, table: str, *, first: int = 1, last: int = MAX_SEQ
) -> list[bytes]:
    """The events from `first` to `last`, exactly as they were written."""
    (row,) = await database.run(_LINES, {"table": table, "first": first, "last": last})
    packed = unpack(table, pack_from(row)).events[max(first - 1, 0) : last]
    return [line.encode() for line in packed + row.lines]


async def read_last_seqs(database: Database, tables: Collection[str]) -> dict[str, int]:
    """A table that does not exist has no entry."""
    rows = await database.run(_LAST_SEQS, {"tables": list(tables)})
    return {table: seq for table, seq in rows if seq is not None}


async def read_logs(database: Database, tables: Collection[str]) -> dict[str, StoredLog]:
    return {
        row.table_id: StoredLog(
            row.table_id,
            pack_from(row),
            Contents(row.lines, receipts_from(row)),
            row.seed,
            row.due_ms,
            row.spoilt,
        )
        for row in await database.run(_LOGS, {"tables": list(tables)})
    }


def pack_from(row: Row[*tuple[Any, ...]]) -> Pack | None:
    return None if row.body is None else Pack(row.format, row.last_seq, row.digest, row.body)


def receipts_from(row: Row[*tuple[Any, ...]]) -> list[Receipt]:
    columns = (row.guests, row.commands, row.firsts, row.lasts) if row.guests else ()
    return [
        Receipt(guest, command.decode(), first, last)
        for guest, command, first, last in zip(*columns, strict=True)
    ]


async def seats_that_moved(
    database: Database, seats: Collection[tuple[str, int]], since_ms: int, until_ms: int
) -> set[tuple[str, int]]:
    """Those of these (table, seat) pairs whose own person rolled or banked in that time."""
    since, until = to_text(since_ms), to_text(until_ms)
    asked = {"tables": [table for table, _ in seats], "seats": [seat for _, seat in seats]}
    rows = await database.run(_LAST_MOVES, asked | {"until": until})
    moved = {(row.id, row.seat) for row in rows if row.at is not None and row.at >= since}
    for table in {row.id for row in rows if not row.unpacked}:
        with suppress(UnreadableLog):  # or one damaged pack would stop every later day's count
            lines = await read_lines(database, table)
            moves = (msgspec.json.decode(line) for line in lines if b'"by":"person"' in line)
            moved |= {(table, move["seat"]) for move in moves if since <= move["at"] < until}
    return moved.intersection(seats)


def fold_lines(table: str, lines: Iterable[bytes | str]) -> State:
    try:
        return fold(map(decode_event, lines))
    except (msgspec.DecodeError, ValueError) as error:
        cause = ValueError(f"the log of table {table} cannot be read: {error}")
        raise UnreadableLog(cause) from None
