"""A guest's ticket for Find a game. Asking about it shows that they are still there."""

import asyncio
import time

from sqlalchemy import bindparam, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from tenthousand.game.listings import Search
from tenthousand.game.matching import GONE_MS, LONGEST_WAIT_MS
from tenthousand.game.times import to_text
from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand.store.database import Database
from tenthousand.store.reading import read_table
from tenthousand.store.schema import tickets

SEATING_S = 4
RETRY_S = 0.1

_NONE = Search("none", None)
_MINE = tickets.c.guest == bindparam("me")
_UNMATCHED = ~tickets.c.seated & tickets.c.table_id.is_(None)

_TAKE = insert(tickets).values(seated=False).on_conflict_do_nothing()
_SEE = update(tickets).where(_MINE).values(seen_ms=bindparam("now_ms")).returning(tickets)
_CANCEL = delete(tickets).where(_MINE, _UNMATCHED)
_SPEND = delete(tickets).where(_MINE, tickets.c.table_id == bindparam("table"))
_QUEUE = select(func.count(), func.min(tickets.c.taken_ms)).where(
    _UNMATCHED, tickets.c.seen_ms >= bindparam("seen_since_ms")
)


class Tickets:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def take(self, guest: str) -> Search:
        """A guest who has a ticket keeps it, with its place in the queue."""
        now_ms = self._clock()
        await self._database.run(_TAKE, {"guest": guest, "taken_ms": now_ms, "seen_ms": now_ms})
        return await self.look(guest)

    async def look(self, guest: str) -> Search:
        now_ms = self._clock()
        rows = await self._database.run(_SEE, {"me": guest, "now_ms": now_ms})
        if not rows:
            return _NONE
        ticket = rows[0]
        if ticket.seated:
            return await self._matched(guest, ticket.table_id)
        ((count, oldest_ms),) = await self._database.run(
            _QUEUE, {"seen_since_ms": now_ms - GONE_MS}
        )
        starts_by_ms = min(oldest_ms or ticket.taken_ms, ticket.taken_ms) + LONGEST_WAIT_MS
        return Search("waiting", None, max(count, 1), to_text(now_ms), to_text(starts_by_ms))

    async def cancel(self, guest: str) -> Search:
        """`none` if that was in time, and otherwise the table."""
        give_up_s = time.monotonic() + SEATING_S
        while time.monotonic() < give_up_s:
            await self._database.run(_CANCEL, {"me": guest})
            if (search := await self.look(guest)).status != "waiting":
                return search
            await asyncio.sleep(RETRY_S)
        raise Refusal("unavailable", "You are being seated. Ask again for the table.")

    async def _matched(self, guest: str, table: str) -> Search:
        """A ticket is spent once its game is over, or its guest has gone from it."""
        stored = await read_table(self._database, table)
        seat = stored.state.seat_of(guest) if stored and not stored.state.finished else None
        if seat is not None and not seat.stand_in:
            return Search("matched", table)
        await self._database.run(_SPEND, {"me": guest, "table": table})
        return _NONE
