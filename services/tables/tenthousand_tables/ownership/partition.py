"""The tables of one partition, for as long as this worker holds its lease."""

import time
from collections import deque
from dataclasses import dataclass, field

from tenthousand_tables.table import Job, Table

FORGET_AFTER_S = 60
# Sooner, since anyone who looks through old games brings each of them into memory.
FORGET_FINISHED_AFTER_S = 5


@dataclass(slots=True, eq=False)
class Partition:
    """A partition that is lost is never used again. A new lease starts afresh from Postgres."""

    number: int
    epoch: int
    held_since_ms: int
    held_until_s: float  # on the monotonic clock
    # Outbox positions: the last one given to an event, the last committed, the last relayed.
    numbered: int = 0
    committed: int = 0
    relayed: int = 0
    leaving: bool = False  # it finishes the jobs that it has, and takes no more
    lost: bool = False
    slots: dict[str, "Slot"] = field(default_factory=dict)
    queued: int = 0  # the jobs of all its slots

    @property
    def held(self) -> bool:
        return not self.lost and time.monotonic() < self.held_until_s

    def forget_idle_tables(self) -> None:
        now_s = time.monotonic()
        for slot in list(self.slots.values()):
            finished = slot.table is not None and slot.table.state.finished
            keep_s = FORGET_FINISHED_AFTER_S if finished else FORGET_AFTER_S
            if not slot.jobs and now_s > slot.used_at_s + keep_s:
                del self.slots[slot.id]


@dataclass(slots=True, eq=False)
class Slot:
    """A table's place in memory, with its queue. `table` is None until it is loaded or opened."""

    id: str
    partition: Partition
    table: Table | None = None
    jobs: deque[Job] = field(default_factory=deque)
    used_at_s: float = 0
    bot_asked_for: int | None = None  # the decision whose reply is awaited
