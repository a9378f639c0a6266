"""The dice statistics of the site's newest games.

A sample of a fixed size costs the same however many games are stored. It also shows a recent
fault, which a tally of all games would dilute.
"""

import asyncio

import msgspec
from msgspec import Struct

from tenthousand.audit.findings import Unreadable
from tenthousand.audit.records import Record
from tenthousand.audit.statistics import Statistics, assess
from tenthousand.audit.tally import Tally
from tenthousand.game.days import SEALED_AFTER_MS, day_at
from tenthousand.game.times import to_ms, to_text
from tenthousand.runtime.clock import Clock
from tenthousand.store import dice_sample, events
from tenthousand.store.database import Database, UnreadableLog
from tenthousand.store.events import StoredLog

SAMPLE_GAMES = 500
# The event loop decodes each statement's rows in one go.
GAMES_PER_STATEMENT = 10
CACHED_MS = 60_000

_decode = msgspec.json.Decoder(Record).decode


class DiceSample(Struct, frozen=True):
    """The `games` that finished last, at most `max_games`, of which the oldest finished at `since`.

    Practice games, sealed games and tables that never started are not in the sample. The logs of
    the `unreadable` tables are damaged, and were counted only up to the damage.
    """

    games: int
    max_games: int
    since: str | None
    counted_at: str
    unreadable: list[str]


class DiceReport(Struct, frozen=True):
    """`statistics` is what `tenk audit stats --json` gives for the games of the `sample`."""

    sample: DiceSample
    statistics: Statistics


class DiceStatistics:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._counting = asyncio.Lock()
        self._last: DiceReport | None = None

    async def report(self) -> DiceReport:
        async with self._counting:
            last = self._last
            if last is None or self._clock() - to_ms(last.sample.counted_at) >= CACHED_MS:
                last = self._last = await self._count()
            return last

    async def _count(self) -> DiceReport:
        now_ms = self._clock()
        first_sealed_day = day_at(now_ms - SEALED_AFTER_MS)
        games = await dice_sample.last_finished(self._database, first_sealed_day, SAMPLE_GAMES)
        tally, unreadable = Tally(), []
        for first in range(0, len(games), GAMES_PER_STATEMENT):
            tables = [game.table for game in games[first : first + GAMES_PER_STATEMENT]]
            for log in (await events.read_logs(self._database, tables)).values():
                # One game at a time, because the event loop waits while a thread holds the GIL.
                if not await asyncio.to_thread(_add_to_tally, tally, log):
                    unreadable.append(log.table)
        since = to_text(games[-1].finished_ms) if games else None
        sample = DiceSample(len(games), SAMPLE_GAMES, since, to_text(now_ms), unreadable)
        return DiceReport(sample, await asyncio.to_thread(assess, tally))


def _add_to_tally(tally: Tally, log: StoredLog) -> bool:
    """False if the log could not be read to its end."""
    try:
        tally.read(map(_decode, log.contents().events))
    except (Unreadable, UnreadableLog, msgspec.DecodeError):
        return False
    return True
