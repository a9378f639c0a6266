"""Usage by day. A finished day is counted once and kept, and any other is counted when asked."""

import csv
import io

from msgspec import Struct
from msgspec.structs import astuple

from tenthousand.game.days import DAY_MS, day_at, is_day, opens_ms
from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand.store import usage
from tenthousand.store.database import Database
from tenthousand.store.usage import DayUsage

DEFAULT_DAYS = 30
MAX_DAYS = 3_660
# A move made just before midnight may be committed after it, and machines' clocks differ.
FINAL_AFTER_MS = 600_000

_ZEROS = [0] * len(DayUsage.__struct_fields__[1:])


class UsageReport(Struct):
    """`days` has every day of the range, the oldest first. `today` is the service's UTC date."""

    days: list[DayUsage]
    today: str


class Usage:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def report(self, since: str | None = None, until: str | None = None) -> UsageReport:
        today = day_at(self._clock())
        days = _days_of_range(since, until, today)
        first_uncounted = await self._first_uncounted_day()
        found = {
            day: await usage.count(self._database, day)
            for day in days
            if first_uncounted <= day <= today
        }
        # The kept days are read last, since a day may have been kept and its games deleted by now.
        kept = await usage.read_kept(self._database, days[0], days[-1])
        found |= {each.day: each for each in kept}
        return UsageReport([found.get(day) or DayUsage(day, *_ZEROS) for day in days], today)

    async def count_finished_days(self) -> None:
        """Any number of processes may do this at once. Each goes on from the last kept day."""
        while (day := await self._first_uncounted_day()) < day_at(self._clock() - FINAL_AFTER_MS):
            await usage.keep(self._database, await usage.count(self._database, day))

    async def _first_uncounted_day(self) -> str:
        counted_ms = await usage.counted_until_ms(self._database)
        return day_at(counted_ms or await usage.first_use_ms(self._database) or self._clock())


def as_csv(report: UsageReport) -> str:
    """Every cell is a date or a number, so a spreadsheet needs no quotes or byte-order mark."""
    text = io.StringIO()
    csv.writer(text).writerows([DayUsage.__struct_fields__, *map(astuple, report.days)])
    return text.getvalue()


def _days_of_range(since: str | None, until: str | None, today: str) -> list[str]:
    for name, day in (("since", since), ("until", until)):
        if day is not None and not is_day(day):
            raise Refusal("invalid", f"`{name}` must be a date such as 2026-03-01.")
    last_ms = opens_ms(until or today)
    first_ms = opens_ms(since) if since else last_ms - (DEFAULT_DAYS - 1) * DAY_MS
    if first_ms > last_ms:
        raise Refusal("invalid", f"`since` must not be after `until`, which is {until or today}.")
    if last_ms - first_ms >= MAX_DAYS * DAY_MS:
        raise Refusal("invalid", f"From `since` to `until` may be at most {MAX_DAYS:,} days.")
    return [day_at(ms) for ms in range(first_ms, last_ms + 1, DAY_MS)]
