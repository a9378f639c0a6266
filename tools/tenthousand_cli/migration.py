"""Prepare Postgres and NATS for the services."""

from nats.errors import Error as NatsError

from tenthousand.bus.connection import connect
from tenthousand.bus.streams import ensure_streams, set_replicas
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings
from tenthousand.store.migrate import migrate_schema


async def migrate_all(settings: Settings) -> None:
    async with connect(settings, "migrate") as nats:
        await migrate_schema(settings)
        try:
            await ensure_streams(nats.jetstream(), settings.stream_replicas)
            if settings.stream_replicas is not None:
                await set_replicas(nats.jetstream(), settings.stream_replicas)
        except NatsError as error:
            question = "Is JetStream on, with a server for each replica?"
            raise Fault(f"Cannot create the stream. {question} NATS said: {error}") from None
