"""Wire the gateway together."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial

import uvicorn
from nats.aio.client import Client

from tenthousand.bus.connection import connect
from tenthousand.bus.messages import PULSE_S
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.ports import listen
from tenthousand.runtime.settings import Settings
from tenthousand.runtime.tasks import background, every
from tenthousand.store.database import Database, open_database
from tenthousand_gateway.app import create_app
from tenthousand_gateway.archive import Archive
from tenthousand_gateway.backend import Backend
from tenthousand_gateway.daily import Daily
from tenthousand_gateway.feeds import SWEEP_S, Feeds
from tenthousand_gateway.guests import Guests
from tenthousand_gateway.listings import Listings
from tenthousand_gateway.presence import REPEAT_S, Presence
from tenthousand_gateway.problems import LARGEST_BODY
from tenthousand_gateway.pulse import send_pulse
from tenthousand_gateway.records import Records
from tenthousand_gateway.seal import Seal
from tenthousand_gateway.tickets import Tickets
from tenthousand_gateway.web_files import WebFiles

STOP_S = 2


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # they belong to whoever runs the service


@asynccontextmanager
async def serve(settings: Settings, clock: Clock) -> AsyncIterator[None]:
    async with (
        open_database(settings, pre_ping=True) as database,
        connect(settings, "gateway") as nats,
    ):
        backend = _backend(settings, clock, database, nats)
        await backend.presence.listen()
        server = _Server(_config(backend))
        pulse = partial(send_pulse, database, nats)
        with listen(settings.host, settings.port) as listener:
            serving = asyncio.create_task(server.serve([listener]))
            try:
                async with background(
                    every(PULSE_S, pulse),
                    every(SWEEP_S, backend.feeds.sweep),
                    every(REPEAT_S, backend.presence.repeat),
                ):
                    yield
            finally:
                server.should_exit = True
                await backend.feeds.close()
                await serving
                await backend.presence.close()


def _backend(settings: Settings, clock: Clock, database: Database, nats: Client) -> Backend:
    guests, records = Guests(database, clock), Records(database, clock)
    seal = Seal(guests, clock, settings.operator_token)
    return Backend(
        nats,
        guests,
        seal,
        records,
        Feeds(nats, records),
        Presence(nats),
        Listings(database, clock),
        Tickets(database, clock),
        Daily(database, clock),
        Archive(database, clock, seal),
        WebFiles(),
        settings.public_url,
    )


def _config(backend: Backend) -> uvicorn.Config:
    return uvicorn.Config(
        create_app(backend),
        lifespan="off",
        # httptools drops the body of a request that offers HTTP/2, as Java's client does.
        http="h11",
        ws="websockets-sansio",
        ws_per_message_deflate=False,
        # A frame a little too large gets a refusal. One far too large ends the connection unread.
        ws_max_size=4 * LARGEST_BODY,
        proxy_headers=False,
        server_header=False,
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=STOP_S,
    )
