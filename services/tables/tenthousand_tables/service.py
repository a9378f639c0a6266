"""Wire the tables service together."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from nats.aio.msg import Msg

from tenthousand.bus import subjects
from tenthousand.bus.broker import Broker
from tenthousand.bus.parcels import Parcels
from tenthousand.bus.uptime import Uptime
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.probes import serve_probes
from tenthousand.runtime.settings import Settings
from tenthousand.runtime.tasks import background, every
from tenthousand.store.database import open_database
from tenthousand_tables.bot_turns import BotTurns
from tenthousand_tables.committer import Committer
from tenthousand_tables.dealer import Dealer
from tenthousand_tables.loader import Loader
from tenthousand_tables.ownership import Ownership
from tenthousand_tables.partition import Partition
from tenthousand_tables.reception import Reception
from tenthousand_tables.recorder import Recorder
from tenthousand_tables.relay import SAVE_S, Relay


@asynccontextmanager
async def serve(settings: Settings, clock: Clock) -> AsyncIterator[None]:
    broker = Broker(settings, "tables")
    async with (
        open_database(settings) as database,
        # Its own connections, so that a crowd of tables loading cannot starve leases or commits.
        open_database(settings) as reads,
        broker.running(),
    ):
        nats = broker.nats
        partitions: dict[int, Partition] = {}
        relay = Relay(database, nats, partitions, settings.stream_replicas)
        committer = Committer(database, on_commit=relay.nudge)
        recorder = Recorder(committer, nats, clock)
        uptime = Uptime(clock)
        loader, bots = Loader(reads), BotTurns(recorder, nats, clock)
        dealer = Dealer(reads, nats, clock, loader, recorder, bots, uptime)
        own_subject = subjects.worker(secrets.token_hex(8))
        answers = Parcels(nats, own_subject)
        reception = Reception(dealer, answers, partitions)
        ownership = Ownership(
            database,
            nats,
            clock,
            partitions,
            relay,
            lambda number: broker.subscriber(
                subjects.requests(number), reception.receive_for_a_partition
            ),
        )

        async def hear_heartbeat(_: Msg) -> None:
            uptime.hear_heartbeat()

        await broker.subscriber(subjects.GATEWAY_HEARTBEAT, hear_heartbeat).start()
        await broker.subscriber(subjects.LEASES_CHANGED, ownership.hear_of_change).start()
        await broker.subscriber(own_subject, reception.receive_for_this_worker).start()
        checks = (broker.listener.trouble, database.trouble, ownership.trouble)
        loops = (each.run() for each in (loader, committer, answers, relay))
        async with background(*loops, every(SAVE_S, relay.save_cursors)):
            async with background(ownership.run()), serve_probes(settings, "tables", *checks):
                await broker.answer_pings(ready=lambda: bool(partitions))
                yield
            await ownership.resign()
