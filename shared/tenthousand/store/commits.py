"""The one statement that stores a batch of writes, fenced by the leases."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
from sqlalchemy import text

from tenthousand.game.events import Event
from tenthousand.game.identifiers import CODE_HELD_MS
from tenthousand.game.summary import Summary
from tenthousand.store.database import Database


class Receipt(NamedTuple):
    guest: str
    command: str
    first_seq: int
    last_seq: int


@dataclass(slots=True)
class Write:
    """All that one decision stores. It commits whole or not at all."""

    table: str
    events: Sequence[Event]
    lines: list[bytes]  # the same events, as JSON
    receipt: Receipt | None = None
    summary: Summary | None = None
    moves_wake_up: bool = False
    wake_ms: int | None = None
    # These two are set only when the table opens.
    seed: bytes | None = field(default=None, repr=False)
    code: str | None = None
    # The lease that fences this write, and the outbox position of its first event.
    partition: int = 0
    epoch: int = 0
    first_position: int = 0


# Each kind of row is sent as one array for each column, so the statement's text never changes.
_COLUMNS = {
    "lease": "partition smallint, epoch bigint",
    "event": "partition smallint, position bigint, table_id text, seq int, type text, body text",
    "receipt": "partition smallint, table_id text, guest text, command bytea, first int, last int",
    "opened": "partition smallint, table_id text, seed bytea, code text",
    "summary": "partition smallint, body json",
    "wake_up": "partition smallint, table_id text, due_ms bigint",
}


def _rows(kind: str) -> str:
    """SQL that turns this kind's arrays back into rows, under the kind's name."""
    names, types = zip(*map(str.split, _COLUMNS[kind].split(",")), strict=True)
    arrays = ", ".join(f"CAST(:{kind}_{n} AS {each}[])" for n, each in enumerate(types))
    return f"unnest({arrays}) AS {kind} ({', '.join(names)})"


# FOR SHARE keeps a takeover out until this statement has ended. A bare comparison of epochs would
# let the new owner read the log while a write of the old owner was still on its way in.
_WRITES = f"""
WITH held AS (
    SELECT leases.partition FROM {_rows("lease")}
    JOIN leases USING (partition, epoch)
    JOIN workers ON workers.id = leases.worker AND workers.expires_at > clock_timestamp()
    FOR SHARE OF leases
), new_events AS (
    INSERT INTO events (partition, position, table_id, seq, type, body)
    SELECT * FROM {_rows("event")} WHERE partition IN (TABLE held)
), new_receipts AS (
    INSERT INTO receipts (table_id, guest, command, first_seq, last_seq)
    SELECT table_id, guest, command, first, last FROM {_rows("receipt")}
    WHERE partition IN (TABLE held)
), new_tables AS (
    SELECT * FROM {_rows("opened")} WHERE partition IN (TABLE held)
), new_seeds AS (
    INSERT INTO seeds (table_id, seed) SELECT table_id, seed FROM new_tables
), new_codes AS (
    INSERT INTO codes (code, table_id) SELECT code, table_id FROM new_tables WHERE code IS NOT NULL
    -- A code that another table still uses makes the subquery null, and so fails the statement.
    ON CONFLICT (code) DO UPDATE SET table_id = (
        SELECT excluded.table_id FROM games
        WHERE games.table_id = codes.table_id AND games.finished_ms <= :codes_free_before_ms
    )
), moved AS (
    SELECT * FROM {_rows("wake_up")} WHERE partition IN (TABLE held)
), set_wake_ups AS (
    INSERT INTO wake_ups (table_id, due_ms)
    SELECT table_id, due_ms FROM moved WHERE due_ms IS NOT NULL
    ON CONFLICT (table_id) DO UPDATE SET due_ms = excluded.due_ms
), cleared_wake_ups AS (
    DELETE FROM wake_ups
    WHERE table_id = ANY (ARRAY(SELECT table_id FROM moved WHERE due_ms IS NULL))
)"""
_SUMMARIES = f"""
new_summaries AS (
    INSERT INTO games SELECT game.*
    FROM {_rows("summary")}, json_populate_record(NULL::games, body) AS game
    WHERE partition IN (TABLE held)
    ON CONFLICT (table_id) DO UPDATE SET
        started_ms = excluded.started_ms,
        (listing, rules, host) = (excluded.listing, excluded.rules, excluded.host),
        (phase, finished_ms, closed_as, guests, seats, winners, won, turns, total, used_hints) = (
            excluded.phase, excluded.finished_ms, excluded.closed_as, excluded.guests,
            excluded.seats, excluded.winners, excluded.won, excluded.turns, excluded.total,
            excluded.used_hints
        )
)"""
# The triggers on `games` fire even if no row changes, so a batch of plain moves leaves it out.
_COMMIT = text(f"{_WRITES} TABLE held")
_COMMIT_WITH_SUMMARIES = text(f"{_WRITES}, {_SUMMARIES} TABLE held")


async def commit(database: Database, writes: Sequence[Write]) -> set[int]:
    """Store the writes whose leases still hold, and give the partitions of those leases."""
    rows: defaultdict[str, list[tuple[object, ...]]] = defaultdict(list)
    rows["lease"] += {(write.partition, write.epoch) for write in writes}
    for write in writes:
        partition, table = write.partition, write.table
        for n, (event, line) in enumerate(zip(write.events, write.lines, strict=True)):
            position = write.first_position + n
            rows["event"].append((partition, position, table, event.seq, event.type, line.decode()))
        if write.receipt is not None:
            guest, command, first, last = write.receipt
            rows["receipt"].append((partition, table, guest, command.encode(), first, last))
        if write.seed is not None:
            rows["opened"].append((partition, table, write.seed, write.code))
        if write.summary is not None:
            rows["summary"].append((partition, msgspec.json.encode(write.summary).decode()))
        if write.moves_wake_up:
            rows["wake_up"].append((partition, table, write.wake_ms))
    now_ms = max((write.summary.opened_ms for write in writes if write.summary), default=0)
    values: dict[str, object] = {"codes_free_before_ms": now_ms - CODE_HELD_MS}
    for kind, columns in _COLUMNS.items():
        arrays = zip(*rows[kind], strict=True) if rows[kind] else [() for _ in columns.split(",")]
        values |= {f"{kind}_{n}": array for n, array in enumerate(arrays)}
    statement = _COMMIT_WITH_SUMMARIES if rows["summary"] else _COMMIT
    return {partition for (partition,) in await database.run(statement, values)}
