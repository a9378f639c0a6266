"""Turn a decision into committed fact: store it, and only then remember and announce it."""

import msgspec
from nats.aio.client import Client

from tenthousand.bus import messages, subjects
from tenthousand.bus.bots import ANSWER_MS
from tenthousand.bus.connection import tell
from tenthousand.bus.messages import GuestCommand, Update
from tenthousand.game import deadlines
from tenthousand.game.chain import canonical
from tenthousand.game.decide import time_up
from tenthousand.game.draft import Outcome
from tenthousand.game.interventions import close_spoilt
from tenthousand.game.state import State
from tenthousand.game.summary import changes_summary, summary_of
from tenthousand.game.view import view_of
from tenthousand.runtime.clock import Clock
from tenthousand_tables.append import Receipt, Write
from tenthousand_tables.committer import Committer
from tenthousand_tables.metrics import events_committed
from tenthousand_tables.partition import Partition
from tenthousand_tables.table import Slot, Table


class Recorder:
    """Call it only while visiting the slot."""

    def __init__(self, committer: Committer, nats: Client, clock: Clock) -> None:
        self._committer = committer
        self._nats = nats
        self._clock = clock

    async def record(
        self,
        partition: Partition,
        slot: Slot,
        table: Table,
        outcome: Outcome,
        command: GuestCommand | None = None,
    ) -> Update:
        events, state = outcome
        first = state.seq - len(events) + 1
        lines = [canonical(event) for event in events]
        write = Write(partition, slot.id, events, lines)
        if first == 1:
            write.seed, write.code = table.seed, state.code
        if changes_summary(events):
            write.summary = summary_of(state)
        if command is not None:
            write.receipt = Receipt(command.guest, command.id, first, state.seq)
        # Most moves only push the next wake-up later. Leaving it early saves a write a move.
        needed_ms = self.next_wake_ms(state)
        sooner = needed_ms is not None and (table.wake_ms is None or needed_ms < table.wake_ms)
        if sooner or (state.finished and table.wake_ms is not None):
            write.moves_wake_up, write.wake_ms = True, needed_ms

        await self._commit(slot, table, write)

        table.state = state
        for event in events:
            events_committed(event.type).inc()
        if command is not None:
            table.receipts[command.guest, command.id] = (first, state.seq)
            table.last_answer = ((first, state.seq), lines)
        update = self.update(table, first, lines, command)
        return await self.announce(update, slot) if events else update

    async def record_any(
        self, partition: Partition, slot: Slot, table: Table, outcome: Outcome
    ) -> Update:
        """For an outcome that may have no events, and needs no receipt."""
        if not outcome.events:
            return self.unchanged(table)
        return await self.record(partition, slot, table, outcome)

    async def close_if_dice_are_known(self, partition: Partition, slot: Slot, table: Table) -> None:
        """After a restore or a day's reveal no move may count, with a scheduler or without."""
        if table.spoilt or table.state.mode == "daily":
            close = close_spoilt if table.spoilt else time_up
            outcome = close(table.state, now_ms=self._clock(), seed=table.seed)
            if outcome.events:
                await self.record(partition, slot, table, outcome)

    async def announce(self, update: Update, slot: Slot) -> Update:
        await tell(self._nats, subjects.updates(slot.id), messages.encode(update))
        return update

    async def set_wake_up(
        self, partition: Partition, slot: Slot, table: Table, wake_ms: int | None
    ) -> None:
        if wake_ms != table.wake_ms:
            write = Write(partition, slot.id, (), (), moves_wake_up=True, wake_ms=wake_ms)
            await self._commit(slot, table, write)

    def next_wake_ms(self, state: State) -> int | None:
        """A bot's turn has a wake-up too, which resumes it if its owner dies."""
        if state.bot_to_move is not None:
            return self._clock() + state.bot_pace_ms + ANSWER_MS
        deadline = deadlines.pending(state)
        return None if deadline is None else deadline.at_ms

    def unchanged(self, table: Table) -> Update:
        return self.update(table, table.state.seq + 1, [])

    def update(
        self, table: Table, first: int, lines: list[bytes], command: GuestCommand | None = None
    ) -> Update:
        view = msgspec.json.encode(view_of(table.state, table.names, self._clock()))
        sender = (command.guest, command.id) if command else (None, None)
        return Update(first, lines, table.state.seq, view, *sender)

    async def _commit(self, slot: Slot, table: Table, write: Write) -> None:
        slot.table = None  # unless the commit is sure, the next visit loads the table afresh
        await self._committer.commit(write)
        slot.table = table
        if write.moves_wake_up:
            table.wake_ms = write.wake_ms
