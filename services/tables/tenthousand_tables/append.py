"""The one statement that writes a batch, fenced by the leases."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from tenthousand.game.events import Event
from tenthousand.game.identifiers import CODE_HELD_MS
from tenthousand.game.summary import Summary
from tenthousand.store.database import Database
from tenthousand_tables.outbox import Outgoing
from tenthousand_tables.partition import Partition


class Receipt(NamedTuple):
    guest: str
    command: str
    first_seq: int
    last_seq: int


@dataclass(slots=True)
class Write:
    """All that one command stores. It commits whole or not at all."""

    partition: Partition
    table: str
    events: Sequence[Event]
    lines: Sequence[bytes]
    receipt: Receipt | None = None
    summary: Summary | None = None
    moves_wake_up: bool = False
    wake_ms: int | None = None
    # Only when the table opens.
    seed: bytes | None = field(default=None, repr=False)
    code: str | None = None


# FOR SHARE keeps a takeover out until this statement has ended. A bare comparison of epochs would
# let the new owner read the log while a write of the old owner was still on its way in.
_MOVES = """
WITH held AS (
    SELECT leases.partition
    FROM unnest($1::smallint[], $2::bigint[]) AS mine (partition, epoch)
    JOIN leases USING (partition, epoch)
    JOIN workers ON workers.id = leases.worker AND workers.expires_at > clock_timestamp()
    FOR SHARE OF leases
), new_events AS (
    INSERT INTO events (partition, position, table_id, seq, type, body)
    SELECT * FROM unnest(
        $3::smallint[], $4::bigint[], $5::text[], $6::integer[], $7::text[], $8::text[]
    ) AS new (partition) WHERE partition IN (TABLE held)
), new_receipts AS (
    INSERT INTO receipts (table_id, guest, command, first_seq, last_seq)
    SELECT table_id, guest, command, first_seq, last_seq FROM unnest(
        $9::smallint[], $10::text[], $11::text[], $12::bytea[], $13::integer[], $14::integer[]
    ) AS new (partition, table_id, guest, command, first_seq, last_seq)
    WHERE partition IN (TABLE held)
)"""
_THE_REST = """, opened AS (
    SELECT * FROM unnest($15::smallint[], $16::text[], $17::bytea[], $18::text[])
        AS new (partition, table_id, seed, code) WHERE partition IN (TABLE held)
), new_seeds AS (
    INSERT INTO seeds (table_id, seed) SELECT table_id, seed FROM opened
), new_codes AS (
    INSERT INTO codes (code, table_id) SELECT code, table_id FROM opened WHERE code IS NOT NULL
    -- Null, which fails the statement, if the code's last table still holds it.
    ON CONFLICT (code) DO UPDATE SET table_id = (
        SELECT excluded.table_id FROM games
        WHERE games.table_id = codes.table_id AND games.finished_ms <= $24
    )
), summaries AS (
    INSERT INTO games SELECT summary.*
    FROM unnest($19::smallint[], $20::text[]) AS new (partition, body),
        json_populate_record(NULL::games, CAST(body AS json)) AS summary
    WHERE partition IN (TABLE held)
    ON CONFLICT (table_id) DO UPDATE SET
        (phase, finished_ms, closed_as, guests, seats, winners, won, turns, total, used_hints) = (
            excluded.phase, excluded.finished_ms, excluded.closed_as, excluded.guests,
            excluded.seats, excluded.winners, excluded.won, excluded.turns, excluded.total,
            excluded.used_hints
        )
), woken AS (
    SELECT * FROM unnest($21::smallint[], $22::text[], $23::bigint[])
        AS new (partition, table_id, due_ms) WHERE partition IN (TABLE held)
), set_wake_ups AS (
    INSERT INTO wake_ups (table_id, due_ms)
    SELECT table_id, due_ms FROM woken WHERE due_ms IS NOT NULL
    ON CONFLICT (table_id) DO UPDATE SET due_ms = excluded.due_ms
), cleared_wake_ups AS (
    DELETE FROM wake_ups
    WHERE table_id = ANY (ARRAY(SELECT table_id FROM woken WHERE due_ms IS NULL))
)"""
# Most batches hold only moves, and Postgres prepares every part of a statement each time.
_APPEND_MOVES = f"{_MOVES} TABLE held"
_APPEND_ALL = f"{_MOVES}{_THE_REST} TABLE held"

# The columns of each kind of row, in the order of the statement's parameters.
_OF_MOVES = {"lease": 2, "event": 6, "receipt": 6}
_OF_THE_REST = {"opened": 4, "summary": 2, "wake": 3}

_Rows = dict[str, list[tuple[object, ...]]]


async def append(database: Database, writes: Sequence[Write]) -> set[Partition]:
    """Store the writes of the partitions that are still held, and give those partitions."""
    partitions = {write.partition for write in writes}
    rows: _Rows = defaultdict(list)
    rows["lease"] = [(partition.number, partition.epoch) for partition in partitions]
    outgoing: dict[Partition, list[Outgoing]] = {partition: [] for partition in partitions}
    for write in writes:
        _add_rows(rows, outgoing[write.partition], write)
    if rows.keys() <= _OF_MOVES.keys():
        found = await database.run_bare(_APPEND_MOVES, *_arrays(rows, _OF_MOVES))
    else:
        now_ms = max((write.summary.opened_ms for write in writes if write.summary), default=0)
        arrays = _arrays(rows, _OF_MOVES | _OF_THE_REST)
        found = await database.run_bare(_APPEND_ALL, *arrays, now_ms - CODE_HELD_MS)
    held = {row["partition"] for row in found}
    stored = {partition for partition in partitions if partition.number in held}
    for partition in stored:
        partition.outbox.add(outgoing[partition])
    return stored


def _add_rows(rows: _Rows, outgoing: list[Outgoing], write: Write) -> None:
    partition, table, outbox = write.partition, write.table, write.partition.outbox
    for event, line in zip(write.events, write.lines, strict=True):
        # A failed write leaves a gap in the positions, which the relay steps over.
        outbox.numbered += 1
        position, kind = outbox.numbered, event.type
        rows["event"].append((partition.number, position, table, event.seq, kind, line.decode()))
        outgoing.append(Outgoing(position, table, kind, line))
    if write.receipt is not None:
        guest, command, first, last = write.receipt
        rows["receipt"].append((partition.number, table, guest, command.encode(), first, last))
    if write.seed is not None:
        rows["opened"].append((partition.number, table, write.seed, write.code))
    if write.summary is not None:
        rows["summary"].append((partition.number, msgspec.json.encode(write.summary).decode()))
    if write.moves_wake_up:
        rows["wake"].append((partition.number, table, write.wake_ms))


def _arrays(rows: _Rows, widths: Mapping[str, int]) -> Iterator[Sequence[object]]:
    """Each kind of row travels as one array a column, so the statement's text never changes."""
    for kind, width in widths.items():
        yield from zip(*rows[kind], strict=True) if rows[kind] else [()] * width
