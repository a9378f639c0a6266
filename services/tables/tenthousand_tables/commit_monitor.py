"""Know whether this worker's commits fail, and why.

On a full disk, a lease's renewal or a small commit can still fit in a page that has room, so
neither shows that the trouble is over. Only a test write does, and it needs no traffic.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from nats.aio.client import Client

from tenthousand.bus.commit_failures import reporting_commit_failure
from tenthousand.bus.uptime import Uptime
from tenthousand.game.deadlines import Deadline
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log
from tenthousand.runtime.tasks import stopping
from tenthousand.store import commits, health
from tenthousand.store.database import Database, StoreFailed
from tenthousand_tables.metrics import COMMITS_FAILING

RETRY_S = 1

# The public /readyz shows these, and Postgres's own message can hold an address. The log has it.
_CAUSES = {
    "": "Postgres does not answer",
    "25006": "Postgres is read-only",
    "53100": "Postgres's disk is full",
}


class CommitMonitor:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._failing = asyncio.Event()
        self._sqlstate = ""
        self._recovered_ms = 0

    async def commit(self, writes: Sequence[commits.Write]) -> set[int]:
        try:
            return await commits.commit(self._database, writes)
        except StoreFailed as failure:
            if not failure.rows_refused:
                self._sqlstate = failure.sqlstate
                self._failing.set()
            raise

    def working_since_ms(self) -> int:
        return self._clock() if self._failing.is_set() else self._recovered_ms

    async def why_not_ready(self) -> str | None:
        if not self._failing.is_set():
            return None
        cause = _CAUSES.get(self._sqlstate, f"Postgres gives the error {self._sqlstate}")
        return f"Commits fail: {cause}."

    async def run(self, nats: Client, why_no_lease: Callable[[], Awaitable[str | None]]) -> None:
        async def why_players_cannot_move() -> str | None:
            # Other workers take the tables of a worker that has no lease.
            return None if await why_no_lease() else await self.why_not_ready()

        while not stopping():
            await self._failing.wait()
            with COMMITS_FAILING.track_inprogress():
                async with reporting_commit_failure(nats, why_players_cannot_move):
                    while not stopping() and not await self._can_write():  # noqa: ASYNC110
                        await asyncio.sleep(RETRY_S)
                    self._recovered_ms = self._clock()
                    self._failing.clear()
            log.info("commits_recovered")

    async def _can_write(self) -> bool:
        try:
            await commits.commit(self._database, [])  # needs every lock and privilege of a commit
            await health.write_and_undo(self._database)
        except StoreFailed as failure:
            self._sqlstate = failure.sqlstate
            return failure.rows_refused
        return True


class WorkerUptime(Uptime):
    """Nobody can move while commits fail, so that is an outage for all of this worker's tables."""

    def __init__(self, clock: Clock, monitor: CommitMonitor) -> None:
        super().__init__(clock)
        self._monitor = monitor

    def put_off_until(self, deadline: Deadline, held_since_ms: int) -> int | None:
        since_ms = max(held_since_ms, self._monitor.working_since_ms())
        return super().put_off_until(deadline, since_ms)
