"""What an operator does to tables, guests and auditors. Only a table's owner changes the table."""

import re
import secrets
from typing import NamedTuple

import msgspec
from msgspec import Struct

from tenthousand.app.guests import Guests
from tenthousand.app.owners import TableOwners
from tenthousand.app.tables import Tables
from tenthousand.bus.messages import Intervene
from tenthousand.bus.owners import partition_of
from tenthousand.game.events import Event, SeatTaken, decode_event
from tenthousand.game.evolve import fold
from tenthousand.game.identifiers import TABLE_ID, read_code
from tenthousand.game.interventions import Action, check_reason
from tenthousand.game.state import Phase
from tenthousand.game.times import optional_text, to_text
from tenthousand.game.view import View, name_for, view_of
from tenthousand.refusal import Refusal, no_such_table
from tenthousand.runtime.clock import Clock
from tenthousand.store import auditors, events, guests, health, wake_ups
from tenthousand.store.database import Database

LAST_EVENTS = 8

_AUDITOR_NAME = re.compile(r"[\w.@][\w .@-]{0,63}")


class TableRow(Struct):
    id: str
    code: str | None
    mode: str
    phase: str
    stuck: bool
    opened_at: str
    players: list[str | None]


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


class Intervention(NamedTuple):
    table: str
    phase: Phase
    changed: bool


class Auditor(Struct, frozen=True):
    name: str
    since: str


class Operations:
    def __init__(self, database: Database, clock: Clock, owners: TableOwners) -> None:
        self._database = database
        self._clock = clock
        self._owners = owners
        self._tables = Tables(database, clock, owners)

    async def list_tables(
        self, *, phase: Phase | None, only_stuck: bool, limit: int
    ) -> tuple[list[TableRow], bool]:
        """The newest tables, and whether there are more than `limit`."""
        found = await health.list_games(
            self._database, self._clock(), phase=phase, only_stuck=only_stuck, limit=limit + 1
        )
        names = await guests.read_names(self._database, {g for s, _ in found for g in s.guests})
        rows = [
            TableRow(
                game.table_id,
                game.code,
                game.mode,
                game.phase,
                stuck,
                to_text(game.opened_ms),
                [name_for(seat.guest, seat.bot, names) for seat in game.seats],
            )
            for game, stuck in found[:limit]
        ]
        return rows, len(found) > limit

    async def table_details(self, id_or_code: str) -> TableDetails:
        table = await self._find(id_or_code)
        lines = await self._tables.log(table, 0)
        state, log = events.fold_lines(table, lines), [decode_event(line) for line in lines]
        # Guests who have since left are named too, because the last events may be about them.
        ever_seated = [event.guest for event in log if isinstance(event, SeatTaken)]
        names, now_ms = await guests.read_names(self._database, ever_seated), self._clock()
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

    async def intervene(self, id_or_code: str, action: Action, reason: str) -> Intervention:
        check_reason(reason)
        table = await self._find(id_or_code)
        update = await self._owners.ask(Intervene(table, action, reason))
        phase = msgspec.json.decode(update.view, type=View).phase
        return Intervention(table, phase, changed=bool(update.events))

    async def erase_name(self, guest: str) -> None:
        if not TABLE_ID.fullmatch(guest) or not await guests.read_names(self._database, [guest]):
            advice = "`tenk admin show` gives a table's guests' ids."
            raise Refusal("not_found", f"There is no guest {guest!r}. {advice}")
        await Guests(self._database, self._clock, self._owners).erase_name(guest)

    async def add_auditor(self, name: str) -> str:
        """Returns the new token. Only its hash is stored."""
        if not _AUDITOR_NAME.fullmatch(name):
            raise Refusal(
                "invalid", "An auditor's name is up to 64 letters, digits, spaces and . @ -"
            )
        token = f"auditor-{secrets.token_urlsafe(32)}"
        if not await auditors.add(self._database, name, token, self._clock()):
            raise Refusal("invalid", f"The auditor {name} has a token. Revoke it to make another.")
        return token

    async def revoke_auditor(self, name: str) -> None:
        if not (_AUDITOR_NAME.fullmatch(name) and await auditors.remove(self._database, name)):
            raise Refusal("not_found", f"There is no auditor {name!r}.")

    async def list_auditors(self) -> list[Auditor]:
        created_ms = await auditors.created_ms_by_name(self._database)
        return [Auditor(name, to_text(ms)) for name, ms in created_ms.items()]

    async def _find(self, id_or_code: str) -> str:
        if read_code(id_or_code):
            return await self._tables.with_code(id_or_code)
        if not await self._tables.exists(id_or_code):
            raise no_such_table()
        return id_or_code
