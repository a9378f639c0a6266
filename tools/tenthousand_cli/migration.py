"""Prepare Postgres and NATS for the services."""

from nats.errors import Error as NatsError

from tenthousand.bus.connection import connect
from tenthousand.bus.streams import ensure_streams
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings
from tenthousand.store.migrate import migrate_schema


async def migrate_all(settings: Settings) -> None:
    async with connect(settings, "migrate") as nats:
        await migrate_schema(settings)
        try:
            await ensure_streams(nats.jetstream())
        except NatsError as error:
            raise Fault(f"Cannot create the stream. Is JetStream on? NATS said: {error}") from None
