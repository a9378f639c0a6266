"""What the gateway reads from Postgres. Reading needs neither NATS nor a table's owner."""

from collections.abc import Collection

import msgspec
from sqlalchemy import bindparam, func, select, text

from tenthousand.bus.messages import Update
from tenthousand.bus.subjects import PARTITIONS
from tenthousand.game.identifiers import TABLE_ID, read_code
from tenthousand.game.view import view_of
from tenthousand.refusal import Refusal, no_such_table
from tenthousand.runtime.clock import Clock
from tenthousand.store.database import Database
from tenthousand.store.reading import StoredTable, read_lines, read_table
from tenthousand.store.schema import codes, leases, workers

_BY_CODE = select(codes.c.table_id).where(codes.c.code == bindparam("code"))
_LAST_SEQS = text("""
SELECT id, (SELECT max(seq) FROM events WHERE table_id = id)
FROM unnest(CAST(:tables AS text[])) AS id
""")
_OWNED = (
    select(func.count())
    .join_from(leases, workers, workers.c.id == leases.c.worker)
    .where(workers.c.expires_at > func.now())
)


def checked_id(table: str) -> str:
    """An id becomes part of a subject, so nothing else may pass for one."""
    if not TABLE_ID.fullmatch(table):
        raise no_such_table()
    return table


class Records:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def stored(self, table: str) -> StoredTable:
        stored = await read_table(self._database, checked_id(table))
        if stored is None:
            raise no_such_table()
        return stored

    async def whole_table(self, table: str) -> Update:
        """Every event so far, and the view after the last."""
        stored = await self.stored(table)
        view = view_of(stored.state, stored.names, self._clock())
        return Update(1, stored.lines, view.seq, msgspec.json.encode(view))

    async def log(self, table: str, after: int) -> list[bytes]:
        lines = await read_lines(self._database, checked_id(table), first=after + 1)
        if not lines and not await self.last_seqs([table]):
            raise no_such_table()
        return lines

    async def table_with_code(self, typed: str) -> str:
        code = read_code(typed)
        rows = await self._database.run(_BY_CODE, {"code": code}) if code else ()
        if not rows:
            raise Refusal("not_found", "No table has that code.")
        return str(rows[0].table_id)

    async def last_seq(self, table: str) -> int:
        return (await self.last_seqs([checked_id(table)])).get(table, 0)

    async def last_seqs(self, tables: Collection[str]) -> dict[str, int]:
        rows = await self._database.run(_LAST_SEQS, {"tables": list(tables)})
        return {table: seq for table, seq in rows if seq is not None}

    async def every_table_has_an_owner(self) -> bool:
        ((owned,),) = await self._database.run(_OWNED)
        return bool(owned == PARTITIONS)
