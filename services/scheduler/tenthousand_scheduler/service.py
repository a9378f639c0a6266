"""Wire the scheduler together. Any number can run: each job is claimed, or harmless to repeat."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from nats.aio.msg import Msg
from nats.errors import Error as NatsError

from tenthousand.bus import subjects
from tenthousand.bus.broker import Broker
from tenthousand.bus.owners import open_owners
from tenthousand.bus.uptime import Uptime
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log
from tenthousand.runtime.probes import serve_probes
from tenthousand.runtime.settings import Settings
from tenthousand.runtime.tasks import background, every
from tenthousand.store.database import StoreFailed, open_database
from tenthousand_scheduler import metrics
from tenthousand_scheduler.jobs import daily_seeds, deadlines, matchmaking

Job = Callable[[], Awaitable[None]]


@asynccontextmanager
async def serve(settings: Settings, clock: Clock) -> AsyncIterator[None]:
    broker = Broker(settings, "scheduler")
    async with (
        open_database(settings) as database,
        broker.running(),
        open_owners(broker.nats) as owners,
    ):
        nats, uptime = broker.nats, Uptime(clock)
        days = daily_seeds.DailySeeds(database, nats, clock, settings.stream_replicas)
        matches = matchmaking.Matchmaker(database, owners, clock, uptime)

        async def survey() -> None:
            await metrics.survey(database, clock)

        jobs: list[tuple[float, Job]] = [
            (deadlines.POLL_S, deadlines.Deadlines(database, owners, clock).send_wake_ups),
            (matchmaking.POLL_S, matches.seat_guests),
            (matchmaking.CLEAN_UP_S, matches.remove_old_tickets),
            (daily_seeds.POLL_S, days.make_and_announce),
        ]
        if settings.metrics_port is not None:
            jobs.append((metrics.SURVEY_S, survey))

        async def hear_heartbeat(_: Msg) -> None:
            uptime.hear_heartbeat()

        await broker.subscriber(subjects.GATEWAY_HEARTBEAT, hear_heartbeat).start()
        await _patient(days.make_seeds)()  # so that Today's game is there once this is ready
        async with (
            background(*(every(seconds, _patient(job)) for seconds, job in jobs)),
            serve_probes(settings, "scheduler", broker.listener.trouble, database.trouble),
        ):
            await broker.answer_pings()
            yield


def _patient(job: Job) -> Job:
    """A job that a server failed is done next time. An outage is logged once."""
    failing = False

    async def attempt() -> None:
        nonlocal failing
        try:
            await job()
        except (StoreFailed, NatsError) as failure:
            if not failing:
                log.warning("job_put_off", job=job.__name__, error=str(failure))
            failing = True
        else:
            failing = False

    return attempt
