"""Fire the wake-ups that are due.

A wake-up stays in Postgres until its table's owner moves or clears it, so none is lost with a
message or a process, and any number of schedulers may fire the same one.
"""

import time

from nats.aio.client import Client
from sqlalchemy import bindparam, select

from tenthousand.bus import messages, subjects
from tenthousand.bus.connection import tell
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log
from tenthousand.store.database import Database
from tenthousand.store.schema import wake_ups
from tenthousand_scheduler.metrics import WAKE_UPS

POLL_S = 0.25
FIRE_AGAIN_S = 1
MOST_A_POLL = 2_000

_DUE = (
    select(wake_ups.c.table_id, wake_ups.c.due_ms)
    .where(wake_ups.c.due_ms <= bindparam("now_ms"))
    .order_by(wake_ups.c.due_ms)
    .limit(MOST_A_POLL)
)


class WakeUps:
    def __init__(self, database: Database, nats: Client, clock: Clock) -> None:
        self._database = database
        self._nats = nats
        self._clock = clock
        self._fired_at_s: dict[tuple[str, int], float] = {}

    async def fire_due(self) -> None:
        due = await self._database.run(_DUE, {"now_ms": self._clock()})
        now_s = time.monotonic()
        # An owner that is still working through a backlog is not helped by hearing it all again.
        self._fired_at_s = {
            wake_up: at_s
            for wake_up, at_s in self._fired_at_s.items()
            if now_s - at_s < FIRE_AGAIN_S
        }
        for table, due_ms in due:
            if (table, due_ms) not in self._fired_at_s:
                self._fired_at_s[table, due_ms] = now_s
                WAKE_UPS.inc()
                log.debug("wake_up_sent", table=table)
                subject = subjects.requests(subjects.partition_of(table))
                await tell(self._nats, subject, messages.encode([(0, messages.WakeUp(table))]))
