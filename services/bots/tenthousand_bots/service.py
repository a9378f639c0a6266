"""Wire the bots service together. Workers keep nothing, so any number can share the work."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from tenthousand.bus import subjects
from tenthousand.bus.broker import Broker
from tenthousand.bus.questions import ADVICE_S, REVIEW_S
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log
from tenthousand.runtime.probes import serve_probes
from tenthousand.runtime.settings import Settings
from tenthousand.runtime.tasks import background
from tenthousand.solved.files import load_tables
from tenthousand.strategy.expert import Expert
from tenthousand.strategy.levels import LEVELS
from tenthousand_bots.lane import Lane
from tenthousand_bots.moves import answer_with_move
from tenthousand_bots.teacher import Teacher


@asynccontextmanager
async def serve(settings: Settings, _: Clock) -> AsyncIterator[None]:
    tables = load_tables(settings.solved_path)
    log.info("solved_tables_loaded", ids=[table.id for table in tables])
    # Each has its own memory of plans, so a review cannot push out those of turns under way.
    playing, teacher = Expert(tables), Teacher(Expert(tables))
    broker = Broker(settings, "bots")
    async with broker.running():
        nats = broker.nats
        for name in LEVELS:
            handler = partial(answer_with_move, nats, playing, name)
            await broker.subscriber(subjects.bot(name), handler, queue=name).start()
        lanes = {
            subjects.HINTS: Lane(nats, teacher.advise, room=256, wanted_s=ADVICE_S),
            subjects.ADVICE: Lane(nats, teacher.advise, room=256, wanted_s=ADVICE_S),
            subjects.REVIEWS: Lane(nats, teacher.review, room=32, wanted_s=REVIEW_S),
        }
        for subject, lane in lanes.items():
            await broker.subscriber(subject, lane.take, queue="bots").start()
        async with (
            background(*(lane.run() for lane in lanes.values())),
            serve_probes(settings, "bots", broker.listener.trouble),
        ):
            await broker.answer_pings()
            yield
