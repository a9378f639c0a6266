"""Players' reports of names, and the queue of them that operators work through.

A player reports a name and the place where they saw it. So a ranking needs no id for its rows, and
a report never lands on a name that its reporter did not see.
"""

from msgspec import Struct

from tenthousand.app.actions import new_action
from tenthousand.app.paging import Page
from tenthousand.game.days import day_at, is_day
from tenthousand.game.identifiers import TABLE_ID
from tenthousand.game.names import checked_name
from tenthousand.game.times import to_text
from tenthousand.refusal import Refusal, no_such_table
from tenthousand.runtime.clock import Clock
from tenthousand.store import guests, name_reports
from tenthousand.store.database import Database

# Reports that are made at the same moment can pass these two by a few.
MAX_WAITING = 10_000
MAX_WAITING_BY_REPORTER = 20
MAX_NAMESAKES = 10  # the most guests on one ranking that a report of their shared name reaches
NAMES_SHOWN = 5
_TRY_AGAIN_MS = 3_600_000


class ReportedGuest(Struct):
    """`name` is the guest's name now, and `reported_names` those that were reported most."""

    id: str
    name: str
    reported_names: list[str]
    reporters: int
    first_at: str
    last_at: str


class ReportQueue(Struct):
    """A page of the `waiting` guests: those with the most reporters first, then the oldest."""

    guests: list[ReportedGuest]
    waiting: int
    next: int | None


class NameReports:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def report_seat(self, reporter: str, table: str, name: str) -> None:
        """The caller has made sure that the reporter may see the table."""
        name = checked_name(name)
        is_id = TABLE_ID.fullmatch(table)  # Postgres would fail on a NUL
        seated = await name_reports.seated_at(self._database, table) if is_id else None
        if seated is None:
            raise no_such_table()
        names = await guests.read_names(self._database, set(seated) - {reporter})
        await self._add(reporter, [guest for guest in names if names[guest] == name], name)

    async def report_ranked(self, reporter: str, day: str, name: str) -> None:
        name = checked_name(name)
        if not is_day(day):
            raise Refusal("invalid", f"A day is a date, such as {day_at(self._clock())}.")
        ranked = await name_reports.ranked_with_name(
            self._database, day, name, but=reporter, limit=MAX_NAMESAKES
        )
        await self._add(reporter, ranked, name)

    async def queue(self, page: Page) -> ReportQueue:
        waiting, found = await name_reports.read_queue(
            self._database, offset=page.offset, limit=page.limit + 1, names=NAMES_SHOWN
        )
        shown, next_offset = page.cut(found)
        return ReportQueue(list(map(_reported, shown)), waiting, next_offset)

    async def dismiss(self, operator: str, guest: str, reason: str | None) -> int:
        """Returns how many reports were waiting."""
        action = new_action(self._clock, operator, "dismiss_reports", guest, reason)
        if not (TABLE_ID.fullmatch(guest) and await guests.read_names(self._database, [guest])):
            raise Refusal("not_found", "There is no guest with that id.")
        return await name_reports.dismiss(self._database, action)

    async def _add(self, reporter: str, reported: list[str], name: str) -> None:
        if not reported:
            raise Refusal("not_found", "No other player here has that name now.")
        total, own = await name_reports.count_waiting(self._database, reporter)
        if own >= MAX_WAITING_BY_REPORTER or total >= MAX_WAITING:
            whose = "of your reports" if own >= MAX_WAITING_BY_REPORTER else "reports"
            detail = f"Too many {whose} are waiting for an operator. Try again later."
            raise Refusal("rate_limited", detail, retry_after_ms=_TRY_AGAIN_MS)
        await name_reports.add(self._database, reporter, reported, name, self._clock())


def _reported(row: name_reports.QueuedGuest) -> ReportedGuest:
    times = to_text(row.first_ms), to_text(row.last_ms)
    return ReportedGuest(row.guest, row.name, row.reported_names, row.reporters, *times)
