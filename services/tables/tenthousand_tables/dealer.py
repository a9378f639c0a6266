"""Answer what gateways and schedulers ask of a table."""

from typing import assert_never

from nats.aio.client import Client

from tenthousand.bus import messages as m
from tenthousand.bus.owners import ask_owner
from tenthousand.bus.uptime import Uptime
from tenthousand.game import deadlines
from tenthousand.game.commands import parse_command
from tenthousand.game.decide import decide, give_hint, time_up
from tenthousand.game.interventions import intervene
from tenthousand.game.opening import rematch_lineup
from tenthousand.refusal import no_such_guest, no_such_table
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log
from tenthousand.store.database import Database
from tenthousand.store.reading import read_lines, read_names
from tenthousand_tables.bot_turns import BotTurns
from tenthousand_tables.loader import Loader
from tenthousand_tables.opener import open_table
from tenthousand_tables.partition import Partition
from tenthousand_tables.recorder import Recorder
from tenthousand_tables.table import Slot, Table


class Dealer:
    def __init__(
        self,
        database: Database,
        nats: Client,
        clock: Clock,
        loader: Loader,
        recorder: Recorder,
        bots: BotTurns,
        uptime: Uptime,
    ) -> None:
        self._database = database
        self._nats = nats
        self._clock = clock
        self._loader = loader
        self._recorder = recorder
        self._bots = bots
        self._uptime = uptime

    async def serve(self, partition: Partition, request: m.Request) -> m.Update | None:
        async with partition.visit(request.table) as slot:
            if slot.table is None:
                slot.table = await self._loader.load(slot.id)
            elif slot.table.state.finished:  # nobody tells it of a new name
                await self._read_names(slot.table)
            try:
                return await self._dispatch(partition, slot, request)
            finally:
                self._bots.resume(partition, slot)

    async def _dispatch(
        self, partition: Partition, slot: Slot, request: m.Request
    ) -> m.Update | None:
        table = slot.table
        if table is None:
            if not isinstance(request, m.OpenLobby | m.OpenBriefing):
                raise no_such_table()
            opened = await open_table(self._database, request, self._clock())
            return await self._recorder.record(partition, slot, *opened)
        await self._recorder.close_if_dice_are_known(partition, slot, table)
        match request:
            case m.GuestCommand():
                return await self._command(partition, slot, table, request)
            case m.OpenLobby() | m.OpenBriefing():
                return self._recorder.unchanged(table)
            case m.LogHint():
                return await self._hint(partition, slot, table, request)
            case m.ReadNames():
                await self._read_names(table)
                return await self._recorder.announce(self._recorder.unchanged(table), slot)
            case m.Intervene(action=action, reason=reason):
                now_ms = self._clock()
                outcome = intervene(table.state, action, reason, now_ms=now_ms, seed=table.seed)
                update = await self._recorder.record_any(partition, slot, table, outcome)
                log.info("operator_intervened", action=action, seq=update.seq)
                return update
            case m.WakeUp():
                await self._wake(partition, slot, table)
                return None
            case _:
                assert_never(request)

    async def _command(
        self, partition: Partition, slot: Slot, table: Table, request: m.GuestCommand
    ) -> m.Update:
        guest, names = request.guest, table.names
        if not names.get(guest):
            found = await read_names(self._database, [guest])
            if not found:  # erased since their socket was opened
                raise no_such_guest()
            names = names | found
        if accepted := table.receipts.get((guest, request.id)):
            lines = await self._lines_of(table, *accepted)
            return self._recorder.update(table, accepted[0], lines, request)
        before, command = table.state, parse_command(request.body)
        outcome = decide(before, command, guest=guest, now_ms=self._clock(), seed=table.seed)
        if not outcome.events and command.id is None:  # nobody could ask for its receipt
            return self._recorder.unchanged(table)
        after = outcome.state
        if after.rematch is not None and before.rematch is None:
            # First, so that the table is there for whoever hears of it.
            erased = [seat.guest for seat in before.seats if seat.guest and seat.guest not in names]
            lineup = rematch_lineup(before, guest, erased)
            await ask_owner(self._nats, m.OpenBriefing(after.rematch, lineup))
        if names is not table.names or after.phase == "lobby":  # only the seated hear of renaming
            table.names = {each: name for each, name in names.items() if after.seat_of(each)}
        return await self._recorder.record(partition, slot, table, outcome, request)

    async def _lines_of(self, table: Table, first: int, last: int) -> list[bytes]:
        if table.last_answer is not None and table.last_answer[0] == (first, last):
            return table.last_answer[1]
        return await read_lines(self._database, table.state.id, first=first, last=last)

    async def _read_names(self, table: Table) -> None:
        table.names = await read_names(self._database, [seat.guest for seat in table.state.people])

    async def _hint(
        self, partition: Partition, slot: Slot, table: Table, hint: m.LogHint
    ) -> m.Update:
        state, now_ms = table.state, self._clock()
        outcome = give_hint(
            state, guest=hint.guest, decision=hint.decision, now_ms=now_ms, seed=table.seed
        )
        return await self._recorder.record_any(partition, slot, table, outcome)

    async def _wake(self, partition: Partition, slot: Slot, table: Table) -> None:
        wake_ms = None
        # A bot's turn goes on whenever the table is visited, so it is never left idle.
        deadline = None if table.state.bot_to_move else deadlines.pending(table.state)
        if deadline is not None:
            wake_ms = self._uptime.put_off_until(deadline, partition.held_since_ms)
            if wake_ms is None:
                outcome = time_up(table.state, now_ms=self._clock(), seed=table.seed)
                await self._recorder.record_any(partition, slot, table, outcome)
        if wake_ms is None:
            wake_ms = self._recorder.next_wake_ms(table.state)
        await self._recorder.set_wake_up(partition, slot, table, wake_ms)
