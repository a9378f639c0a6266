"""Tell the tables' owners that players can reach them. Without this, no turn times out."""

from nats.aio.client import Client

from tenthousand.bus import subjects
from tenthousand.bus.connection import tell
from tenthousand.store.database import Database


async def send_pulse(database: Database, nats: Client) -> None:
    # A gateway without Postgres can identify nobody, so it is no way in.
    if await database.trouble() is None:
        await tell(nats, subjects.GATEWAY_HEARTBEAT)
