"""Postgres and NATS, for commands that an operator runs beside the services."""

import getpass
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from nats.aio.client import Client

from tenthousand.bus.connection import connect
from tenthousand.bus.messages import Request, Update
from tenthousand.bus.owners import open_owners
from tenthousand.refusal import Refusal
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.logs import configure_logs
from tenthousand.runtime.settings import Settings
from tenthousand.store.database import Database, StoreFailed, open_database
from tenthousand_cli.output import printable
from tenthousand_cli.servers import operators_settings

# Some of these commands read every stored game.
STATEMENT_TIMEOUT_S = 600


def operators_name() -> str:
    """Who runs this command, for the record of actions. No token's name can have brackets."""
    try:
        login = os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        login = f"user {os.getuid()}"
    return f"{printable(login)} (command line)"


@asynccontextmanager
async def operators_database() -> AsyncIterator[Database]:
    settings = operators_settings("database_url")
    try:
        async with open_database(settings, timeout_s=STATEMENT_TIMEOUT_S) as database:
            yield database
    except StoreFailed as failure:
        raise Fault(f"Postgres failed: {failure}") from None


@asynccontextmanager
async def operators_nats() -> AsyncIterator[tuple[Client, Settings]]:
    """The NATS that belongs with `operators_database`."""
    configure_logs("error")
    settings = operators_settings("database_url", "nats_url")
    async with connect(settings, "admin") as nats:
        yield nats, settings


class OwnersOnDemand:
    """Connects for each request, so that a command that asks no owner works without NATS."""

    async def ask(self, request: Request) -> Update:
        try:
            async with operators_nats() as (nats, _), open_owners(nats) as owners:
                return await owners.ask(request)
        except Refusal as refusal:
            if refusal.code != "unavailable":
                raise
        raise Fault("The table's worker did not answer. See `tenk status`, and repeat this.")

    async def ask_once(self, request: Request) -> None:
        """A command never connects only to read. It reads from Postgres."""
