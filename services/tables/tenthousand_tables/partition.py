"""A share of the tables, for as long as this worker holds its lease."""

import time
from dataclasses import dataclass, field

from tenthousand.refusal import unavailable
from tenthousand.runtime.tasks import BackgroundTasks
from tenthousand_tables.outbox import Outbox
from tenthousand_tables.table import Slot

MOST_CALLERS_A_TABLE = 128
IDLE_S = 60


@dataclass(slots=True, eq=False)
class Partition:
    """Never reused. Whatever casts doubt on it ends it, and a new lease starts from Postgres."""

    number: int
    epoch: int
    held_since_ms: int
    held_until_s: float  # on the monotonic clock
    outbox: Outbox
    leaving: bool = False  # it finishes what it has, and takes no more
    lost: bool = False
    slots: dict[str, Slot] = field(default_factory=dict)
    requests: BackgroundTasks = field(default_factory=BackgroundTasks)
    bot_turns: BackgroundTasks = field(default_factory=BackgroundTasks)

    @property
    def held(self) -> bool:
        return not self.lost and time.monotonic() < self.held_until_s

    def visit(self, table_id: str) -> "_Visit":
        """Have a table to oneself, in order of arrival."""
        slot = self.slots.get(table_id) or self.slots.setdefault(table_id, Slot(table_id))
        if slot.callers >= MOST_CALLERS_A_TABLE:
            raise unavailable()
        return _Visit(self, slot)

    def leave(self, slot: Slot) -> None:
        slot.callers -= 1
        slot.used_at_s = time.monotonic()
        if slot.table is None:
            self._forget(slot)

    def forget_idle_tables(self) -> None:
        idle_before_s = time.monotonic() - IDLE_S
        for slot in [slot for slot in self.slots.values() if slot.used_at_s < idle_before_s]:
            self._forget(slot)

    def _forget(self, slot: Slot) -> None:
        if not slot.callers and not slot.bots_playing:
            del self.slots[slot.id]


@dataclass(slots=True)
class _Visit:
    """Every move makes one, and the event loop would have to track an async generator."""

    partition: Partition
    slot: Slot

    async def __aenter__(self) -> Slot:
        self.slot.callers += 1
        try:
            await self.slot.lock.acquire()
        except BaseException:
            self.partition.leave(self.slot)
            raise
        if not self.partition.held:
            await self.__aexit__()
            raise unavailable()
        return self.slot

    async def __aexit__(self, *_: object) -> None:
        self.slot.lock.release()
        self.partition.leave(self.slot)
