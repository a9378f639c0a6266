"""Wire the bots service together. Workers keep nothing, so any number can share the work."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

from faststream import ContextRepo
from nats.aio.client import Client

from tenthousand.bus import subjects
from tenthousand.bus.faststream_app import run_app
from tenthousand.bus.questions import ADVICE_TIMEOUT_S, REVIEW_TIMEOUT_S
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log
from tenthousand.runtime.settings import Settings
from tenthousand.runtime.tasks import background
from tenthousand.solved.files import load_tables
from tenthousand.strategy.expert import Expert
from tenthousand_bots.advice import Adviser
from tenthousand_bots.handlers import create_router
from tenthousand_bots.work_queue import WorkQueue


def serve(settings: Settings, clock: Clock) -> AbstractAsyncContextManager[None]:
    return run_app("bots", create_router(), lifespan, settings, clock)


@asynccontextmanager
async def lifespan(context: ContextRepo, settings: Settings, nats: Client) -> AsyncIterator[None]:
    tables = load_tables(settings.solved_path)
    log.info("solved_tables_loaded", ids=[table.id for table in tables])
    # Each Expert caches its own plans, so a review cannot evict those of turns under way.
    expert, adviser = Expert(tables), Adviser(Expert(tables))
    work_queues: dict[str, WorkQueue[Any]] = {
        subjects.HINTS: WorkQueue(nats, "hints", adviser.advise, 256, ADVICE_TIMEOUT_S),
        subjects.ADVICE: WorkQueue(nats, "advice", adviser.advise, 256, ADVICE_TIMEOUT_S),
        subjects.REVIEWS: WorkQueue(nats, "reviews", adviser.review, 32, REVIEW_TIMEOUT_S),
    }
    context.set_global("expert", expert)
    context.set_global("work_queues", work_queues)
    async with background(*(queue.run() for queue in work_queues.values())):
        yield
