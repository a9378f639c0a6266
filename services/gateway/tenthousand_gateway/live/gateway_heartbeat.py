"""Tell the tables' owners that players can reach them. Without this, no turn times out."""

from collections.abc import Iterator

from nats.aio.client import Client

from tenthousand.bus import subjects
from tenthousand.bus.connection import publish_or_drop
from tenthousand.store.database import Database


async def send_heartbeat(database: Database, nats: Client, heartbeats: Iterator[bytes]) -> None:
    heartbeat = next(heartbeats)  # one that is not sent leaves a gap in the numbers
    # A gateway without Postgres can identify no guest, so nobody can play through it.
    if await database.why_not_ready() is None:
        await publish_or_drop(nats, subjects.GATEWAY_HEARTBEAT, heartbeat)
