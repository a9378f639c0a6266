"""Find a game: give each party's tickets a table's id, and then open that table.

The id is stored first, so any scheduler can finish a match that another began.
"""

import asyncio
import secrets
from collections import defaultdict

from tenthousand.bus.messages import OpenBriefing
from tenthousand.bus.owners import Owners
from tenthousand.bus.uptime import Uptime
from tenthousand.game.days import DAY_MS
from tenthousand.game.matching import GONE_MS, Ticket, parties
from tenthousand.game.opening import match_lineup
from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log
from tenthousand.store import notice, tickets
from tenthousand.store.database import Database

POLL_S = 0.5
CLEAN_UP_S = 600
MAX_OPENING_AT_ONCE = 50


class Matchmaker:
    def __init__(self, database: Database, owners: Owners, clock: Clock, uptime: Uptime) -> None:
        self._database = database
        self._owners = owners
        self._clock = clock
        self._uptime = uptime
        self._opening = asyncio.Semaphore(MAX_OPENING_AT_ONCE)

    async def seat_guests(self) -> None:
        now_ms, waiting, matched = self._clock(), [], defaultdict(list)
        for ticket in await tickets.unseated(self._database):
            if ticket.table is None:
                waiting.append(Ticket(ticket.guest, ticket.taken_ms, ticket.seen_ms))
            else:
                matched[ticket.table].append(ticket.guest)
        waiting = await self._drop_expired(waiting, now_ms)
        for party in parties(waiting, now_ms, self._uptime.served_since_ms()):
            if (await notice.read(self._database)).closed:
                break
            table = secrets.token_hex(12)
            if not await tickets.match(self._database, party, table):
                break  # the queue has changed, so the later parties may be wrong too
            matched[table] = party
        opened = await asyncio.gather(*(self._open(*match) for match in matched.items()))
        for (table, guests), is_open in zip(matched.items(), opened, strict=True):
            if is_open:
                await tickets.mark_seated(self._database, guests, table)

    async def remove_old_tickets(self) -> None:
        await tickets.expire_seated(self._database, taken_before_ms=self._clock() - DAY_MS)

    async def _drop_expired(self, waiting: list[Ticket], now_ms: int) -> list[Ticket]:
        """No ticket expires during or just after an outage, when its guest could not renew it."""
        before_ms = now_ms - GONE_MS
        unexpired = [ticket for ticket in waiting if ticket.seen_ms >= before_ms]
        if unexpired == waiting or self._uptime.served_since_ms() > before_ms:
            return waiting
        await tickets.expire_waiting(self._database, seen_before_ms=before_ms)
        return unexpired

    async def _open(self, table: str, guests: list[str]) -> bool:
        try:
            async with self._opening:
                await self._owners.ask(OpenBriefing(table, match_lineup(guests)))
        except Refusal as refusal:
            log.warning("match_not_opened", table=table, error=str(refusal))
            return False
        return True
