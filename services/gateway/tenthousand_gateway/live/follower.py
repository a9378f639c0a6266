"""One client's place in a table's log: each event once, in order, with no gap."""

import asyncio
from collections import deque
from collections.abc import Callable

from tenthousand.app.tables import Tables
from tenthousand.bus.messages import Update
from tenthousand.refusal import Refusal
from tenthousand.runtime.tasks import wait

HEARTBEAT_S = 5
MOST_WAITING = 64


class Follower:
    def __init__(self, table: str, tables: Tables) -> None:
        self.table = table
        self.seq = 0
        self.view = b""
        self.closed = False
        # An update that this takes, by giving True, does not wait for `next_update`.
        self.shortcut: Callable[[Update], bool] | None = None
        self._tables = tables
        # A slow client loses its oldest updates here, and gets those events from Postgres.
        self._waiting: deque[Update] = deque(maxlen=MOST_WAITING)
        self._stirred = asyncio.Event()

    async def begin(self, after: int | None) -> list[bytes]:
        """The events past `after`, or none if it is None."""
        table = await self._tables.whole_table(self.table)
        if after is not None and after > table.seq:
            raise Refusal("invalid", f"`after` is past this table's last event, {table.seq}.")
        self.seq = table.seq if after is None else after
        return await self.advance(table)

    def offer(self, update: Update) -> None:
        if self._waiting or self.shortcut is None or not self.shortcut(update):
            self._waiting.append(update)
            self._stirred.set()

    def close(self) -> None:
        self.closed = True
        self._stirred.set()

    async def next_update(self, within_s: float | None = None) -> Update | None:
        """None if nothing comes in time, or this is closed."""
        if not self._waiting and not self.closed:
            self._stirred.clear()
            await wait(self._stirred, within_s)
        return self._waiting.popleft() if self._waiting and not self.closed else None

    async def advance(self, update: Update) -> list[bytes]:
        """Move up to this update, and give the events on the way. `view` is then the latest."""
        if self.leaves_a_gap(update):
            update = await self._tables.whole_table(self.table)
        return self.step(update)

    def leaves_a_gap(self, update: Update) -> bool:
        reaches_its_view = update.first + len(update.events) > update.seq
        return update.seq > self.seq and not (update.first <= self.seq + 1 and reaches_its_view)

    def step(self, update: Update) -> list[bytes]:
        """As `advance`, for an update that leaves no gap."""
        if update.seq < self.seq:
            return []
        unsent = update.events[self.seq + 1 - update.first :] if update.seq > self.seq else []
        self.seq, self.view = update.seq, update.view
        return unsent
