"""One table in its owner's memory. It holds only what is committed."""

import asyncio
from dataclasses import dataclass, field

from sqlalchemy import bindparam, exists, select

from tenthousand.game.state import State
from tenthousand.store.database import Database
from tenthousand.store.reading import read_table
from tenthousand.store.schema import receipts, seeds, spoilt, wake_ups

_BESIDE_THE_LOG = (
    select(seeds.c.seed, wake_ups.c.due_ms, exists().where(spoilt.c.table_id == seeds.c.table_id))
    .outerjoin_from(seeds, wake_ups, wake_ups.c.table_id == seeds.c.table_id)
    .where(seeds.c.table_id == bindparam("table"))
)
_RECEIPTS = select(receipts).where(receipts.c.table_id == bindparam("table"))


@dataclass(slots=True)
class Table:
    state: State
    seed: bytes = field(repr=False)
    names: dict[str, str]
    # For each (guest, command id) that was accepted, the first and last `seq` of its events.
    receipts: dict[tuple[str, str], tuple[int, int]] = field(default_factory=dict)
    wake_ms: int | None = None
    spoilt: bool = False


@dataclass(slots=True)
class Slot:
    """A table's place in memory, loaded or not. Its lock keeps one command in flight."""

    id: str
    table: Table | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    callers: int = 0  # holding the lock or waiting for it
    used_at_s: float = 0
    bots_playing: bool = False


async def load_table(database: Database, table_id: str) -> Table | None:
    stored = await read_table(database, table_id)
    if stored is None:
        return None
    ((seed, wake_ms, is_spoilt),) = await database.run(_BESIDE_THE_LOG, {"table": table_id})
    accepted = {
        (row.guest, row.command.decode()): (row.first_seq, row.last_seq)
        for row in await database.run(_RECEIPTS, {"table": table_id})
    }
    return Table(stored.state, seed, stored.names, accepted, wake_ms, is_spoilt)
