"""Send each wake-up that is due to its table's owner.

A wake-up stays in Postgres until the owner moves or clears it. So a lost message or a killed
scheduler loses none, and several schedulers may send the same one.
"""

import time

from tenthousand.bus.messages import WakeUp
from tenthousand.bus.owners import Owners
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log
from tenthousand.store import wake_ups
from tenthousand.store.database import Database
from tenthousand_scheduler.metrics import WAKE_UPS

POLL_S = 0.25
# Repeating a wake-up at every poll would only slow an owner that has a backlog.
RESEND_AFTER_S = 1
MAX_PER_POLL = 2_000


class Deadlines:
    def __init__(self, database: Database, owners: Owners, clock: Clock) -> None:
        self._database = database
        self._owners = owners
        self._clock = clock
        self._sent_at_s: dict[tuple[str, int], float] = {}

    async def send_wake_ups(self) -> None:
        due = await wake_ups.due(self._database, by_ms=self._clock(), limit=MAX_PER_POLL)
        now_s = time.monotonic()
        self._sent_at_s = {
            wake_up: at_s
            for wake_up, at_s in self._sent_at_s.items()
            if now_s - at_s < RESEND_AFTER_S
        }
        for table, due_ms in due:
            if (table, due_ms) not in self._sent_at_s:
                self._sent_at_s[table, due_ms] = now_s
                WAKE_UPS.inc()
                log.debug("wake_up_sent", table=table)
                self._owners.send(WakeUp(table))
