"""Postgres and NATS, for commands that an operator runs beside the services."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from nats.aio.client import Client

from tenthousand.bus.connection import connect
from tenthousand.refusal import Refusal
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.logs import configure_logs
from tenthousand.store.database import Database, StoreFailed, open_database
from tenthousand_cli.servers import operators_settings

# These commands read whole tables.
PATIENCE_S = 600


@asynccontextmanager
async def operators_database() -> AsyncIterator[Database]:
    settings = operators_settings("database_url")
    try:
        async with open_database(settings, timeout_s=PATIENCE_S) as database:
            yield database
    except StoreFailed as failure:
        raise Fault(f"Postgres failed: {failure}") from None


@asynccontextmanager
async def operators_nats() -> AsyncIterator[Client]:
    configure_logs("error")
    try:
        async with connect(operators_settings("database_url", "nats_url"), "admin") as nats:
            yield nats
    except Refusal as refusal:
        if refusal.code != "unavailable":
            raise
        raise Fault(
            "The table's worker did not answer. See `tenk status`, and repeat this."
        ) from None
