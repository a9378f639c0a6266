"""Wire the tables service together."""

import secrets
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial

from faststream import ContextRepo
from nats.aio.client import Client

from tenthousand.bus import subjects
from tenthousand.bus.connection import publish_or_drop
from tenthousand.bus.faststream_app import run_app
from tenthousand.bus.owners import open_owners
from tenthousand.bus.watchdog import Watchdog
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.settings import Settings
from tenthousand.runtime.tasks import background, every
from tenthousand.store.database import open_database
from tenthousand_tables.batch_loop import BatchLoop, Io
from tenthousand_tables.bots.requests import ask_bot, report_fallback
from tenthousand_tables.commit_monitor import CommitMonitor, WorkerUptime
from tenthousand_tables.handlers import create_router
from tenthousand_tables.loader import Loader
from tenthousand_tables.ownership.lease_holder import LeaseHolder
from tenthousand_tables.ownership.partition import Partition
from tenthousand_tables.relay.relay import SAVE_INTERVAL_S, Relay


def serve(settings: Settings, clock: Clock) -> AbstractAsyncContextManager[None]:
    settings.require_both_servers()
    router = create_router(subjects.worker(secrets.token_hex(8)))
    return run_app("tables", router, lifespan, settings, clock)


@asynccontextmanager
async def lifespan(
    context: ContextRepo, settings: Settings, clock: Clock, nats: Client, watchdog: Watchdog
) -> AsyncIterator[None]:
    async with (
        open_database(settings) as database,
        # The loader has its own connections, so that it cannot starve leases or commits.
        open_database(settings) as loader_database,
        open_owners(nats, watchdog) as owners,
    ):
        partitions: dict[int, Partition] = {}
        commits = CommitMonitor(database, clock)
        uptime, loader = WorkerUptime(clock, commits), Loader(loader_database)
        relay = Relay(database, nats, partitions, settings.stream_replicas)
        lease_holder = LeaseHolder(database, nats, clock, partitions, relay)
        io = Io(
            commit=commits.commit,
            publish=partial(publish_or_drop, nats),
            load=loader.load,
            open_rematch=owners.ask,
            ask_bot=partial(ask_bot, nats, clock),
            report_fallback=partial(report_fallback, nats),
            wake_relay=relay.wake,
        )
        batch_loop = BatchLoop(partitions, io, clock, uptime)

        context.set_global("partitions", partitions)
        context.set_global("uptime", uptime)
        context.set_global("batch_loop", batch_loop)
        context.set_global("lease_holder", lease_holder)
        checks = (database.why_not_ready, commits.why_not_ready, lease_holder.why_not_ready)
        context.set_global("readiness_checks", checks)
        context.set_global("take_load", batch_loop.take_load)
        context.set_global("can_serve", lambda: bool(partitions))

        saving_cursors = every(SAVE_INTERVAL_S, relay.save_cursors)
        async with background(batch_loop.run(), loader.run(), relay.run(), saving_cursors):
            async with background(
                lease_holder.run(), commits.run(nats, lease_holder.why_not_ready)
            ):
                yield
            await lease_holder.resign()
