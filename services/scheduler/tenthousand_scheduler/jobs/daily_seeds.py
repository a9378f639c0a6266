"""Make each day's seed. Announce its commitment when the day opens, and the seed at the reveal."""

import math
import secrets

import msgspec
from nats.aio.client import Client
from nats.errors import Error as NatsError

from tenthousand.bus import subjects
from tenthousand.bus.streams import ensure_streams
from tenthousand.game.daily_news import DayOpened, DayRevealed
from tenthousand.game.days import DAY_MS, day_at, opens_ms, reveal_ms
from tenthousand.rules.dice import SEED_BYTES, commitment
from tenthousand.runtime.clock import Clock
from tenthousand.store import days
from tenthousand.store.database import Database

POLL_S = 0.25
ACK_TIMEOUT_S = 2

# When each of a day's announcements is due. The number already made is the index of the next.
_DUE_MS = (opens_ms, reveal_ms)


class DailySeeds:
    def __init__(
        self, database: Database, nats: Client, clock: Clock, replicas: int | None
    ) -> None:
        self._database = database
        self._nats = nats
        self._clock = clock
        self._replicas = replicas
        self._idle_until_ms = 0.0

    async def make_seeds(self) -> None:
        """Tomorrow's seed is made too, so that the day opens even if no scheduler runs then."""
        for day in (day_at(self._clock()), day_at(self._clock() + DAY_MS)):
            await days.add_seed(self._database, day, secrets.token_bytes(SEED_BYTES))

    async def make_and_announce(self) -> None:
        if self._clock() < self._idle_until_ms:
            return
        await self.make_seeds()
        while True:
            unfinished = await days.announcements_made(self._database, fewer_than=len(_DUE_MS))
            due_ms, day, made = min(
                ((_DUE_MS[made](day), day, made) for day, made in unfinished.items()),
                default=(math.inf, "", 0),
            )
            if due_ms > self._clock():
                # At midnight there is a new seed to make, even if no announcement is due.
                self._idle_until_ms = min(due_ms, opens_ms(day_at(self._clock() + DAY_MS)))
                return
            if not await self._announce(day, made):
                return

    async def _announce(self, day: str, made: int) -> bool:
        """Returns False if it must wait. It repeats only after a scheduler has failed halfway."""
        if not self._nats.is_connected:
            return False
        seed = await days.claim_announcement(self._database, day, made)
        if seed is None:
            return False
        subject, news = subjects.DAY_OPENED, DayOpened(day, commitment(seed))
        if made:
            subject, news = subjects.DAY_REVEALED, DayRevealed(day, news.commitment, seed.hex())
        jetstream = self._nats.jetstream(timeout=ACK_TIMEOUT_S)
        try:
            await jetstream.publish(subject, msgspec.json.encode(news))
        except NatsError:
            await ensure_streams(jetstream, self._replicas)  # NATS may have lost its disk
            raise
        await days.finish_announcement(self._database, day, made)
        return True
