"""Tell the tables' owners that players can reach them. Without this, no turn times out."""

from contextlib import suppress

from nats.aio.client import Client
from sqlalchemy import text

from tenthousand.bus import subjects
from tenthousand.bus.connection import tell
from tenthousand.store.database import Database, StoreFailed

_ANYTHING = text("SELECT 1")


async def send_pulse(database: Database, nats: Client) -> None:
    # A gateway without Postgres can identify nobody, so it is no way in.
    with suppress(StoreFailed):
        await database.run(_ANYTHING)
        await tell(nats, subjects.GATEWAY_PULSE)
