"""Make each day's seed, and announce its commitment and then the seed itself."""

import math
import secrets

import msgspec
from nats.aio.client import Client
from nats.errors import Error as NatsError
from sqlalchemy import bindparam, select, text, update
from sqlalchemy.dialects.postgresql import insert

from tenthousand.bus import subjects
from tenthousand.bus.streams import ensure_streams
from tenthousand.game.daily_news import DayOpened, DayRevealed
from tenthousand.game.days import DAY_MS, day_at, opens_ms, reveal_ms
from tenthousand.rules.dice import SEED_BYTES, commitment
from tenthousand.runtime.clock import Clock
from tenthousand.store.database import Database
from tenthousand.store.schema import days

POLL_S = 0.25
ACK_S = 2

# A day's announcements, in order: where each goes, and when it is due.
_NEWS = ((subjects.DAY_OPENED, opens_ms), (subjects.DAY_REVEALED, reveal_ms))

_MAKE = insert(days).values(announcements=0).on_conflict_do_nothing()
_UNTOLD = select(days.c.day, days.c.announcements).where(days.c.announcements < len(_NEWS))
_CLAIM = text("""
UPDATE days SET claimed_until = now() + interval '5 s'
WHERE day = :day AND announcements = :made AND (claimed_until IS NULL OR claimed_until < now())
RETURNING seed
""")
_TOLD = (
    update(days)
    .where(days.c.day == bindparam("told"), days.c.announcements == bindparam("made"))
    .values(announcements=days.c.announcements + 1, claimed_until=None)
)


class Almanac:
    def __init__(
        self, database: Database, nats: Client, clock: Clock, replicas: int | None
    ) -> None:
        self._replicas = replicas
        self._database = database
        self._nats = nats
        self._clock = clock
        self._nothing_until_ms = 0.0

    async def make_seeds(self) -> None:
        """Tomorrow's too, so that a day opens on time even if no scheduler is running then."""
        for day in (day_at(self._clock()), day_at(self._clock() + DAY_MS)):
            await self._database.run(_MAKE, {"day": day, "seed": secrets.token_bytes(SEED_BYTES)})

    async def keep_up(self) -> None:
        if self._clock() < self._nothing_until_ms:
            return
        await self.make_seeds()
        while True:
            untold = await self._database.run(_UNTOLD)
            due_ms, day, made = min(
                ((_NEWS[made][1](day), day, made) for day, made in untold),
                default=(math.inf, "", 0),
            )
            if due_ms > self._clock():
                # The next midnight brings a new seed to make, whatever else is due.
                self._nothing_until_ms = min(due_ms, opens_ms(day_at(self._clock() + DAY_MS)))
                return
            if not await self._announce(day, made):
                return

    async def _announce(self, day: str, made: int) -> bool:
        """At least once, and more only if a scheduler fails halfway. False if it must wait."""
        if not self._nats.is_connected:
            return False
        claimed = await self._database.run(_CLAIM, {"day": day, "made": made})
        if not claimed:
            return False
        seed, subject = claimed[0].seed, _NEWS[made][0]
        news = DayOpened(day, commitment(seed))
        if subject == subjects.DAY_REVEALED:
            news = DayRevealed(day, news.commitment, seed.hex())
        jetstream = self._nats.jetstream(timeout=ACK_S)
        try:
            await jetstream.publish(subject, msgspec.json.encode(news))
        except NatsError:
            await ensure_streams(jetstream, self._replicas)  # NATS may have lost its disk
            raise
        await self._database.run(_TOLD, {"told": day, "made": made})
        return True
