"""Wire the gateway together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from nats.aio.client import Client

from tenthousand.bus.connection import connect
from tenthousand.bus.listening import CHECK_S, Listener
from tenthousand.bus.messages import GATEWAY_HEARTBEAT_S
from tenthousand.bus.owners import EXPIRE_S, Owners
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.http import serve_http
from tenthousand.runtime.probes import serve_probes
from tenthousand.runtime.settings import Settings
from tenthousand.runtime.tasks import background, every
from tenthousand.store.database import Database, open_database
from tenthousand_gateway import limits
from tenthousand_gateway.app import create_app
from tenthousand_gateway.archive import Archive
from tenthousand_gateway.backend import Backend
from tenthousand_gateway.daily import Daily
from tenthousand_gateway.guests import Guests
from tenthousand_gateway.limits.concurrency_limit import ConcurrencyLimit
from tenthousand_gateway.limits.connections import STALL_CHECK_S, Connections, raise_open_file_limit
from tenthousand_gateway.limits.rate_limits import RateLimits
from tenthousand_gateway.limits.uvicorn_guards import server_options
from tenthousand_gateway.listings import Listings
from tenthousand_gateway.live.fan_out import SWEEP_S, Feeds
from tenthousand_gateway.live.gateway_heartbeat import send_pulse
from tenthousand_gateway.live.presence import REPEAT_S, Presence
from tenthousand_gateway.metrics import counting_answers
from tenthousand_gateway.records import Records
from tenthousand_gateway.seal import Seal
from tenthousand_gateway.tickets import Tickets
from tenthousand_gateway.web_files import WebFiles


@asynccontextmanager
async def serve(settings: Settings, clock: Clock) -> AsyncIterator[None]:
    max_connections = raise_open_file_limit()
    async with (
        open_database(settings) as database,
        # Players' requests cannot crowd the pulse and the probes out of connections of their own.
        open_database(settings) as reserved,
        connect(settings, "gateway") as nats,
    ):
        backend = _backend(settings, clock, database, nats, max_connections)
        await backend.presence.listen(backend.listener)
        await backend.owners.listen(backend.listener)
        connections = Connections(
            max_connections, settings.trusted_proxies, by_address=settings.limits_rates
        )
        app = counting_answers(create_app(backend, settings.cors_origins))
        options, stop_feeds = server_options(settings, connections), backend.feeds.close
        try:
            async with (
                # It outlasts the server, whose last requests still need their answers.
                background(backend.owners.run(), every(EXPIRE_S, backend.owners.expire)),
                serve_http(app, settings.host, settings.port, on_stopping=stop_feeds, **options),
                serve_probes(settings, "gateway", backend.listener.trouble, reserved.trouble),
                background(
                    every(GATEWAY_HEARTBEAT_S, partial(send_pulse, reserved, nats)),
                    every(SWEEP_S, backend.feeds.sweep),
                    every(REPEAT_S, backend.presence.repeat),
                    every(STALL_CHECK_S, connections.close_stalled),
                    every(CHECK_S, backend.listener.check),
                ),
            ):
                yield
        finally:
            await backend.presence.close()


def _backend(
    settings: Settings, clock: Clock, database: Database, nats: Client, max_connections: int
) -> Backend:
    guests, records = Guests(database, clock), Records(database, clock)
    seal = Seal(guests, clock, settings.operator_token)
    # Leave a sixth of the connections for plain requests and /healthz.
    followers = limits.FOLLOWERS._replace(
        total=min(limits.FOLLOWERS.total, max_connections * 5 // 6)
    )
    return Backend(
        nats,
        Listener(nats),
        Owners(nats),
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
        RateLimits(clock, enforced=settings.limits_rates),
        ConcurrencyLimit(limits.REQUESTS, by_address=settings.limits_rates),
        ConcurrencyLimit(followers, by_address=settings.limits_rates),
    )
