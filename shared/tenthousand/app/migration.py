"""Prepare Postgres and NATS for the services."""

from nats.aio.client import ServerVersion
from nats.errors import Error as NatsError

from tenthousand.bus.connection import connect
from tenthousand.bus.streams import (
    EVENTS,
    MIB,
    MIN_STORAGE_MIB,
    ensure_streams,
    lacks_storage,
    set_replicas,
)
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings
from tenthousand.store.migrate import migrate_schema

# The oldest NATS whose clusters passed the fault tests. docs/faults.md says how older ones fail.
MIN_CLUSTER_VERSION = (2, 15, 1)


async def migrate_all(settings: Settings) -> str | None:
    """Returns a warning for the operator, if there is one."""
    async with connect(settings, "migrate") as nats:
        await migrate_schema(settings)
        try:
            reduced = await ensure_streams(nats.jetstream(), settings.stream_replicas)
            if settings.stream_replicas is not None:
                await set_replicas(nats.jetstream(), settings.stream_replicas)
            replicas = (await nats.jetstream().stream_info(EVENTS)).config.num_replicas
        except NatsError as error:
            message = stream_failure(error)
            warning = cluster_warning(nats.connected_server_version, settings.stream_replicas or 1)
            raise Fault(f"{message}. {warning}" if warning else message) from None
        warning = cluster_warning(nats.connected_server_version, replicas or 1)
        return "\n".join(filter(None, (_size_warning(reduced), warning))) or None


def stream_failure(error: NatsError) -> str:
    advice = "Is JetStream on, with a server for each replica?"
    if lacks_storage(error):
        advice = (
            "NATS's disk is too full, or its storage limit is too low. "
            f"New streams need at least {MIN_STORAGE_MIB} MiB for each replica."
        )
    return f"Cannot create the stream. {advice} NATS said: {error}"


def _size_warning(reduced: dict[str, int]) -> str | None:
    if not reduced:
        return None
    sizes = " and ".join(f"{name} keeps {size // MIB} MiB" for name, size in reduced.items())
    return f"Warning: to fit NATS's disk or its storage limit, {sizes}. Games lose nothing."


def cluster_warning(server: ServerVersion, replicas: int) -> str | None:
    version = (server.major, server.minor, server.patch)
    if replicas == 1 or version >= MIN_CLUSTER_VERSION:
        return None
    found, needed = (".".join(map(str, each)) for each in (version, MIN_CLUSTER_VERSION))
    return (
        f"Warning: in a cluster of NATS {found}, a server may fail to join until it is restarted, "
        f"or readers may miss events. Games lose nothing. Use NATS {needed} or later."
    )
