"""Wire the bots service together. Workers keep nothing, so any number can share the work."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial

from faststream import ContextRepo
from nats.aio.client import Client

from tenthousand.bus.connection import publish_or_drop
from tenthousand.bus.faststream_app import run_app
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log
from tenthousand.runtime.settings import Settings
from tenthousand.runtime.tasks import background
from tenthousand.solved.files import load_tables
from tenthousand_bots.handlers import create_router
from tenthousand_bots.work_queue import Scheduler
from tenthousand_bots.worker import Worker


def serve(settings: Settings, clock: Clock) -> AbstractAsyncContextManager[None]:
    return run_app("bots", create_router(), lifespan, settings, clock)


@asynccontextmanager
async def lifespan(context: ContextRepo, settings: Settings, nats: Client) -> AsyncIterator[None]:
    tables = load_tables(settings.solved_path)
    log.info("solved_tables_loaded", ids=[table.id for table in tables])
    publish = partial(publish_or_drop, nats)
    scheduler = Scheduler(publish)
    context.set_global("worker", Worker(tables, scheduler))
    context.set_global("publish", publish)
    async with background(scheduler.run()):
        yield
