"""What an operator does to tables. Only a table's owner changes the table."""

import asyncio
from typing import NamedTuple

import msgspec
from msgspec import Struct

from tenthousand.app.actions import new_action
from tenthousand.app.owners import TableOwners
from tenthousand.app.paging import Page
from tenthousand.app.tables import Tables
from tenthousand.audit.findings import Unreadable
from tenthousand.audit.records import Record
from tenthousand.audit.verifier import Report, Verifier
from tenthousand.bus.messages import Intervene
from tenthousand.bus.owners import partition_of
from tenthousand.game.events import Event, SeatTaken, decode_event
from tenthousand.game.evolve import fold
from tenthousand.game.identifiers import read_code
from tenthousand.game.interventions import Action, check_line, would_change
from tenthousand.game.state import Phase
from tenthousand.game.times import optional_text, to_text
from tenthousand.game.view import View, name_for, view_of
from tenthousand.refusal import Refusal, no_such_table
from tenthousand.runtime.clock import Clock
from tenthousand.store import actions, events, guests, health, table_search, wake_ups
from tenthousand.store.database import Database

LAST_EVENTS = 8


class TableRow(Struct):
    """`players` has each seat's name, and `guests` each seat's guest, or null for a bot."""

    id: str
    code: str | None
    mode: str
    phase: str
    stuck: bool
    opened_at: str
    players: list[str | None]
    guests: list[str | None]


class TableRows(Struct):
    """A page of tables. `next` is the next page's `offset`."""

    tables: list[TableRow]
    next: int | None


class TableReport(Struct):
    """A table, the worker that holds its partition, and when that must next look at it."""

    table: View
    partition: int
    worker: str | None
    wakes_at: str | None
    last_events: list[Event]


class PastEvent(NamedTuple):
    line: bytes  # as it is stored
    event: Event
    view: View  # just after the event


class TableDetails(NamedTuple):
    view: View
    partition: int
    worker: str | None
    wakes_at: str | None
    last_events: list[PastEvent]

    def report(self) -> TableReport:
        last_events = [past.event for past in self.last_events]
        return TableReport(self.view, self.partition, self.worker, self.wakes_at, last_events)


class Intervention(Struct, frozen=True):
    """`changed` is false if the table was already in that phase."""

    table: str
    phase: Phase
    changed: bool


class Operations:
    def __init__(self, database: Database, clock: Clock, owners: TableOwners) -> None:
        self._database = database
        self._clock = clock
        self._owners = owners
        self._tables = Tables(database, clock, owners)

    async def list_tables(
        self, page: Page, *, search: str, phase: Phase | None, only_stuck: bool, stuck_first: bool
    ) -> TableRows:
        if search := search.strip():
            check_line(search, "A search")
        found, next_offset = page.cut(
            await table_search.find(
                self._database,
                self._clock(),
                search,
                phase=phase,
                only_stuck=only_stuck,
                stuck_first=stuck_first,
                offset=page.offset,
                limit=page.limit + 1,
            )
        )
        names = await guests.read_names_for_operator(
            self._database, {g for s, _ in found for g in s.guests}
        )
        rows = [
            TableRow(
                game.table_id,
                game.code,
                game.mode,
                game.phase,
                stuck,
                to_text(game.opened_ms),
                [name_for(seat.guest, seat.bot, names) for seat in game.seats],
                [seat.guest for seat in game.seats],
            )
            for game, stuck in found
        ]
        return TableRows(rows, next_offset)

    async def table_details(self, id_or_code: str) -> TableDetails:
        table = await self._find(id_or_code)
        lines = await self._tables.log(table, 0)
        state, log = events.fold_lines(table, lines), [decode_event(line) for line in lines]
        # Guests who have since left are named too, because the last events may be about them.
        ever_seated = [event.guest for event in log if isinstance(event, SeatTaken)]
        names, now_ms = (
            await guests.read_names_for_operator(self._database, ever_seated),
            self._clock(),
        )
        return TableDetails(
            view_of(state, names, now_ms),
            partition_of(table),
            await health.leaseholder(self._database, partition_of(table)),
            optional_text(await wake_ups.due_ms_of(self._database, table)),
            [
                PastEvent(
                    lines[event.seq - 1], event, view_of(fold(log[: event.seq]), names, now_ms)
                )
                for event in log[-LAST_EVENTS:]
            ],
        )

    async def verify(self, id_or_code: str) -> Report:
        table = await self._find(id_or_code)
        return await asyncio.to_thread(_verify, table, await self._tables.export(table))

    async def intervene(
        self, operator: str, id_or_code: str, action: Action, reason: str
    ) -> Intervention:
        """The action is recorded before the owner is asked, so that no change goes unrecorded."""
        table = await self._find(id_or_code)
        record = new_action(self._clock, operator, action, table, reason)
        phase = (await self._tables.stored(table)).state.phase
        if not would_change(phase, action):
            return Intervention(table, phase, changed=False)
        await actions.add(self._database, record)
        update = await self._owners.ask(Intervene(table, action, reason))
        phase = msgspec.json.decode(update.view, type=View).phase
        return Intervention(table, phase, changed=bool(update.events))

    async def _find(self, id_or_code: str) -> str:
        if read_code(id_or_code):
            return await self._tables.with_code(id_or_code)
        if not await self._tables.exists(id_or_code):
            raise no_such_table()
        return id_or_code


def _verify(table: str, lines: list[bytes]) -> Report:
    verifier = Verifier(table)
    try:
        for line in lines:
            verifier.take(msgspec.json.decode(line, type=Record))
    except (Unreadable, msgspec.DecodeError) as error:
        raise Refusal("invalid", f"This log cannot be judged: {error}") from None
    return verifier.report()
