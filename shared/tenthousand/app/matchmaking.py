"""A guest's ticket for Find a game. The scheduler matches the tickets and opens their tables."""

import asyncio
import time

from tenthousand.game.listings import Search
from tenthousand.game.matching import LONGEST_WAIT_MS, QUIET_MS
from tenthousand.game.times import to_text
from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand.store import events, tickets
from tenthousand.store.database import Database

CANCEL_TIMEOUT_S = 4
RETRY_S = 0.1

_NO_TICKET = Search("none", None)


class Matchmaking:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def take(self, guest_id: str) -> Search:
        """A guest who has a ticket keeps it, with its place in the queue."""
        await tickets.add(self._database, guest_id, self._clock())
        return await self.look(guest_id)

    async def look(self, guest_id: str) -> Search:
        """Looking also shows that the guest is still there, which keeps the ticket alive."""
        now_ms = self._clock()
        ticket = await tickets.touch(self._database, guest_id, now_ms)
        if ticket is None:
            return _NO_TICKET
        if ticket.seated and ticket.table is not None:
            return await self._matched(guest_id, ticket.table)
        count, oldest_ms = await tickets.count_waiting(
            self._database, seen_since_ms=now_ms - QUIET_MS
        )
        starts_by_ms = min(oldest_ms or ticket.taken_ms, ticket.taken_ms) + LONGEST_WAIT_MS
        return Search("waiting", None, max(count, 1), to_text(now_ms), to_text(starts_by_ms))

    async def cancel(self, guest_id: str) -> Search:
        """A matched ticket cannot be cancelled, so this then waits for its table and returns it."""
        give_up_s = time.monotonic() + CANCEL_TIMEOUT_S
        while time.monotonic() < give_up_s:
            await tickets.remove_waiting(self._database, guest_id)
            if (search := await self.look(guest_id)).status != "waiting":
                return search
            await asyncio.sleep(RETRY_S)
        raise Refusal("unavailable", "You are being seated. Ask again for the table.")

    async def _matched(self, guest_id: str, table: str) -> Search:
        """A ticket is used up once its game is over, or its guest has left the game."""
        lines = await events.read_lines(self._database, table)
        state = events.fold_lines(table, lines) if lines else None
        seat = state.seat_of(guest_id) if state and not state.finished else None
        if seat is not None and not seat.stand_in:
            return Search("matched", table)
        await tickets.remove_matched(self._database, guest_id, table)
        return _NO_TICKET
