"""What the whole site is doing now, as one gateway has heard it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from nats.aio.client import Client
from nats.aio.msg import Msg

from tenthousand.app.activity_history import STEP_S, History, SiteActivity
from tenthousand.app.health import Status, read_gateways_status
from tenthousand.bus.reports import REPORTS, decode_report
from tenthousand.bus.watchdog import Watchdog
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.settings import Settings
from tenthousand.runtime.tasks import background, every
from tenthousand.store import table_search
from tenthousand.store.database import Database, StoreFailed


class Activity:
    def __init__(self, settings: Settings, database: Database, nats: Client, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._folder = settings.disk_path
        self._nats = nats
        self._history = History()
        self._checking = asyncio.Lock()
        self._checked_s = float("-inf")
        self._status: Status | None = None

    @asynccontextmanager
    async def running(self, watchdog: Watchdog) -> AsyncIterator[None]:
        await watchdog.subscribe(REPORTS, self._on_report)
        # Twice in a step, so that no step passes between two counts.
        async with background(every(STEP_S / 2, self._count_live_tables)):
            yield

    def recent(self) -> SiteActivity:
        return self._history.read(self._clock())

    async def status(self) -> Status:
        """One check runs at a time, and all who ask meanwhile share its result."""
        asked_s = time.monotonic()
        async with self._checking:
            if self._status is None or self._checked_s <= asked_s:
                self._status = await read_gateways_status(
                    self._database, self._nats, self._clock(), self._folder
                )
                self._checked_s = time.monotonic()
            return self._status

    async def _on_report(self, message: Msg) -> None:
        self._history.hear(decode_report(message.data), self._clock())

    async def _count_live_tables(self) -> None:
        with suppress(StoreFailed):
            count = await table_search.count_live(self._database)
            self._history.note_live_tables(count, self._clock())
