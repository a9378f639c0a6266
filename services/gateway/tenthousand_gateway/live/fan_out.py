"""Deliver each table's updates to the clients that follow it: each event once, in order, no gap.

Updates come from the table workers, over NATS, and can be lost on the way. Postgres is the one
repair. A follower that sees a gap reads the missing events there, and a sweep checks the tables
that have been quiet, since a lost last update leaves no gap to see.
"""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from tenthousand.app.tables import Tables, checked_id
from tenthousand.bus.messages import Update
from tenthousand.refusal import unavailable
from tenthousand.runtime.logs import log
from tenthousand.store.database import StoreFailed, UnreadableLog

HEARTBEAT_S = 5
SWEEP_INTERVAL_S = 1
MAX_QUEUED = 64


class Follower:
    """One client's place in a table's log, and the updates that wait for it."""

    def __init__(self, table: str, tables: Tables, *, is_player: bool = False) -> None:
        self.table = table
        self.is_player = is_player  # a socket that may send commands
        self.seq = 0
        self.view = b""
        # The guest and id of the client's command in flight. Its update arrives as its answer.
        self.pending_command: tuple[str, str] | None = None
        self._tables = tables
        # A slow client loses its oldest updates here, and gets those events from Postgres.
        self._queue: deque[Update] = deque(maxlen=MAX_QUEUED)
        self._changed = asyncio.Event()
        self._closed = False

    async def start(self, after: int | None, event_hash: str | None) -> list[bytes]:
        """Move to the table's present state. Give the events past `after`, if that is not None."""
        current = await self._tables.current(self.table)
        if after:
            await self._tables.check_copy(current, after, event_hash)
        self.seq = current.seq if after is None else after
        return await self.advance(current)

    def offer(self, update: Update) -> None:
        if (update.guest, update.command) != self.pending_command:
            self._queue.append(update)
            self._changed.set()

    def close(self) -> None:
        self._closed = True
        self._changed.set()

    async def next_update(self) -> Update | None:
        """Wait for an update. None means that this follower is closed."""
        if not self._queue and not self._closed:
            self._changed.clear()
            await self._changed.wait()
        return None if self._closed else self._queue.popleft()

    async def advance(self, update: Update) -> list[bytes]:
        """Move up to this update, and give the events on the way. An older update gives none."""
        unsent = update.seq - self.seq
        if unsent < 0:
            return []
        if unsent > len(update.events):
            events = await self._tables.events(self.table, self.seq + 1, update.seq)
        else:
            events = update.events[len(update.events) - unsent :]
        self.seq, self.view = update.seq, update.view
        return events


class FanOut:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._followers: dict[str, set[Follower]] = {}
        self._updated: set[str] = set()  # since the last sweep
        self._sockets: dict[asyncio.Event, bool] = {}  # with whether each is a player's
        self._closed = False

    @contextmanager
    def watch_closing(self, closing: asyncio.Event, *, is_player: bool) -> Iterator[None]:
        """For a socket that is not one table's. `closing` is set when its client is to leave."""
        if self._closed:
            raise unavailable()
        self._sockets[closing] = is_player
        try:
            yield
        finally:
            del self._sockets[closing]

    @contextmanager
    def follow(self, table: str, *, is_player: bool = False) -> Iterator[Follower]:
        if self._closed:
            raise unavailable()
        follower = Follower(checked_id(table), self._tables, is_player=is_player)
        followers = self._followers.setdefault(table, set())
        followers.add(follower)
        try:
            yield follower
        finally:
            followers.remove(follower)
            if not followers:
                del self._followers[table]

    def deliver(self, update: Update) -> None:
        for follower in self._followers.get(update.table, ()):
            self._updated.add(update.table)
            follower.offer(update)

    async def sweep(self) -> None:
        """Call this every `SWEEP_INTERVAL_S`."""
        quiet, self._updated = self._followers.keys() - self._updated, set()
        try:
            last_seqs = await self._tables.last_seqs(quiet) if quiet else {}
        except StoreFailed as failure:
            log.warning("sweep_failed", error=str(failure))
            return
        for table, last_seq in last_seqs.items():
            is_behind = any(0 < each.seq < last_seq for each in self._followers.get(table, ()))
            if is_behind and table not in self._updated:
                await self._repair(table)

    async def close(self) -> None:
        """End every socket and stream, so that its client reconnects elsewhere."""
        self._closed = True
        for closing in self._sockets:
            closing.set()
        for table in self._followers:
            self._close_followers(table)

    def close_players(self) -> None:
        for closing, is_player in self._sockets.items():
            if is_player:
                closing.set()
        for followers in self._followers.values():
            for follower in followers:
                if follower.is_player:
                    follower.close()

    async def _repair(self, table: str) -> None:
        """After a failure the next sweep tries again: reconnecting would only add to the load."""
        try:
            self.deliver(await self._tables.replay(table))
            self._updated.discard(table)  # NATS has still said nothing, so check again next time
        except StoreFailed as failure:
            log.warning("repair_failed", table=table, error=str(failure))
            if isinstance(failure, UnreadableLog):
                self._close_followers(table)  # another gateway may be able to read the log

    def _close_followers(self, table: str) -> None:
        for follower in self._followers.get(table, ()):
            follower.close()
