"""Wire the gateway together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from nats.aio.client import Client

from tenthousand.bus.connection import connect
from tenthousand.bus.listening import CHECK_S, Listener
from tenthousand.bus.messages import PULSE_S
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.http import serve_http
from tenthousand.runtime.probes import serve_probes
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

_SOCKETS: dict[str, Any] = {
    "ws": "websockets-sansio",
    "ws_per_message_deflate": False,
    # A frame a little too large gets a refusal. One far too large ends the connection unread.
    "ws_max_size": 4 * LARGEST_BODY,
}


@asynccontextmanager
async def serve(settings: Settings, clock: Clock) -> AsyncIterator[None]:
    async with (
        open_database(settings, pre_ping=True) as database,
        connect(settings, "gateway") as nats,
    ):
        backend = _backend(settings, clock, database, nats)
        await backend.presence.listen(backend.listener)
        app, stop_feeds = create_app(backend), backend.feeds.close
        try:
            async with (
                serve_http(app, settings.host, settings.port, on_stopping=stop_feeds, **_SOCKETS),
                serve_probes(settings, "gateway", backend.listener.trouble, database.trouble),
                background(
                    every(PULSE_S, partial(send_pulse, database, nats)),
                    every(SWEEP_S, backend.feeds.sweep),
                    every(REPEAT_S, backend.presence.repeat),
                    every(CHECK_S, backend.listener.check),
                ),
            ):
                yield
        finally:
            await backend.presence.close()


def _backend(settings: Settings, clock: Clock, database: Database, nats: Client) -> Backend:
    guests, records = Guests(database, clock), Records(database, clock)
    seal = Seal(guests, clock, settings.operator_token)
    return Backend(
        nats,
        Listener(nats),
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
