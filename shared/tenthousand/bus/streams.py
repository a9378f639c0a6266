"""The JetStream streams."""

from nats.js import JetStreamContext
from nats.js.api import StreamConfig
from nats.js.errors import NotFoundError

from tenthousand.bus import subjects

EVENTS = "TENK_EVENTS"
DAILY_NEWS = "TENK_DAILY"
SEALED_EVENTS = "TENK_SEALED"

_DAY_S = 24 * 3600
_MIB = 1024**2

# Postgres is the record, so a stream only has to let readers catch up. Each is bounded by age as
# well as size, because each table adds about ten subjects, which the server keeps in memory.
_STREAMS = {
    EVENTS: (subjects.ALL_EVENTS, 7 * _DAY_S, 1024 * _MIB),
    SEALED_EVENTS: (subjects.ALL_SEALED_EVENTS, 2 * _DAY_S, 256 * _MIB),
    DAILY_NEWS: (subjects.ALL_DAILY_NEWS, 366 * _DAY_S, _MIB),
}


async def ensure_streams(jetstream: JetStreamContext, replicas: int | None) -> None:
    """Create what is missing. Limits that an operator has set on a stream stay as they are."""
    for name, (subject, max_age_s, max_bytes) in _STREAMS.items():
        try:
            await jetstream.stream_info(name)
        except NotFoundError:
            await jetstream.add_stream(
                StreamConfig(
                    name=name,
                    subjects=[subject],
                    max_age=max_age_s,
                    max_bytes=max_bytes,
                    num_replicas=replicas or 1,
                )
            )


async def set_replicas(jetstream: JetStreamContext, replicas: int) -> None:
    for name in _STREAMS:
        config = (await jetstream.stream_info(name)).config
        if config.num_replicas != replicas:
            await jetstream.update_stream(config, num_replicas=replicas)
