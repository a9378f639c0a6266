"""Wire the scheduler together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from tenthousand.bus.broker import Broker
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.settings import Settings
from tenthousand.runtime.tasks import background, every
from tenthousand.store.database import open_database
from tenthousand_scheduler.wake_ups import POLL_S, WakeUps


@asynccontextmanager
async def serve(settings: Settings, clock: Clock) -> AsyncIterator[None]:
    broker = Broker(settings, "scheduler")
    async with open_database(settings) as database, broker.running():
        wake_ups = WakeUps(database, broker.nats, clock)
        async with background(every(POLL_S, wake_ups.fire_due)):
            await broker.answer_pings()
            yield
