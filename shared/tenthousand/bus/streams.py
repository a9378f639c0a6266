"""The JetStream stream of events."""

from nats.js import JetStreamContext
from nats.js.api import StreamConfig
from nats.js.errors import NotFoundError

from tenthousand.bus import subjects

EVENTS = "TENK_EVENTS"

# Postgres is the record, so the stream need only let readers catch up. Each table adds about ten
# subjects, which the server keeps in memory: hence both bounds.
MAX_AGE_S = 7 * 24 * 3600
MAX_BYTES = 1024**3


async def ensure_streams(jetstream: JetStreamContext) -> None:
    """Create what is missing. Limits that an operator has set on a stream stay as they are."""
    try:
        await jetstream.stream_info(EVENTS)
    except NotFoundError:
        config = StreamConfig(
            name=EVENTS, subjects=[subjects.ALL_EVENTS], max_age=MAX_AGE_S, max_bytes=MAX_BYTES
        )
        await jetstream.add_stream(config)
