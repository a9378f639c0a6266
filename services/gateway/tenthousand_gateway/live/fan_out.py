"""Bring each table's updates to the clients that follow it here."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.errors import Error as NatsError

from tenthousand.app.tables import Tables, checked_id
from tenthousand.bus import messages, subjects
from tenthousand.bus.messages import Update
from tenthousand.refusal import unavailable
from tenthousand.runtime.logs import log
from tenthousand.runtime.tasks import BackgroundTasks
from tenthousand.store.database import StoreFailed
from tenthousand.store.reading import UnreadableLog
from tenthousand_gateway.live.follower import Follower

SWEEP_S = 1
MOST_PENDING = 256


@dataclass(slots=True)
class _Feed:
    followers: set[Follower] = field(default_factory=set)
    subscription: Subscription | None = None
    subscribing: asyncio.Lock = field(default_factory=asyncio.Lock)
    heard: bool = False  # since the last sweep

    async def receive(self, message: Msg) -> None:
        self.heard = True
        self.offer(messages.update_decoder.decode(message.data))

    def offer(self, update: Update) -> None:
        for follower in self.followers:
            follower.offer(update)

    def close(self) -> None:
        for follower in self.followers:
            follower.close()


class Feeds:
    def __init__(self, nats: Client, tables: Tables) -> None:
        self._nats = nats
        self._tables = tables
        self._feeds: dict[str, _Feed] = {}
        self._errands = BackgroundTasks()
        self._closed = False

    @asynccontextmanager
    async def follow(self, table: str) -> AsyncIterator[Follower]:
        if self._closed:
            raise unavailable()
        follower = Follower(checked_id(table), self._tables)
        feed = self._feeds.setdefault(table, _Feed())
        feed.followers.add(follower)
        try:
            await self._subscribe(table, feed)
            yield follower
        finally:
            feed.followers.discard(follower)
            if not feed.followers:
                del self._feeds[table]
                # Not awaited: a client that hangs up cancels this task.
                self._errands.start(_unsubscribe(feed))

    async def sweep(self) -> None:
        """Call this every `SWEEP_S`. A lost last update leaves no gap: only Postgres knows."""
        quiet = {table: feed for table, feed in self._feeds.items() if not feed.heard}
        for feed in self._feeds.values():
            feed.heard = False
        if not quiet:
            return
        try:
            last_seqs = await self._tables.last_seqs(quiet)
        except StoreFailed as failure:
            log.warning("feeds_not_swept", error=str(failure))
            return
        for table, last_seq in last_seqs.items():
            if any(0 < follower.seq < last_seq for follower in quiet[table].followers):
                await self._refill(table, quiet[table])

    async def close(self) -> None:
        """End every stream, so that its client reconnects elsewhere."""
        self._closed = True
        for feed in self._feeds.values():
            feed.close()
        await self._errands.finish(within_s=1)

    async def _refill(self, table: str, feed: _Feed) -> None:
        try:
            feed.offer(await self._tables.whole_table(table))
        except StoreFailed as failure:
            log.warning("feed_not_refilled", table=table, error=str(failure))
            # Otherwise the next sweep tries again. Reconnecting would add to a busy pool's load.
            if isinstance(failure, UnreadableLog):
                feed.close()  # its clients resume, perhaps at a gateway that can read it

    async def _subscribe(self, table: str, feed: _Feed) -> None:
        async with feed.subscribing:
            if feed.subscription is None:
                try:
                    feed.subscription = await self._nats.subscribe(
                        subjects.updates(table), cb=feed.receive, pending_msgs_limit=MOST_PENDING
                    )
                except NatsError:
                    raise unavailable() from None


async def _unsubscribe(feed: _Feed) -> None:
    subscription, feed.subscription = feed.subscription, None  # which ends their cycle
    if subscription is not None:
        with suppress(NatsError):
            await subscription.unsubscribe()
