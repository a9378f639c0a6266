"""The JetStream streams."""

from itertools import count

from nats.js import JetStreamContext
from nats.js.api import StreamConfig
from nats.js.errors import APIError, NotFoundError

from tenthousand.bus import subjects

EVENTS = "TENK_EVENTS"
DAILY_NEWS = "TENK_DAILY"
SEALED_EVENTS = "TENK_SEALED"

_DAY_S = 24 * 3600
MIB = 1024**2

# Postgres is the record, so a stream only has to let readers catch up. Each is bounded by age as
# well as size, because each table adds about ten subjects, which the server keeps in memory.
_STREAMS = {
    DAILY_NEWS: (subjects.ALL_DAILY_NEWS, 366 * _DAY_S, MIB),
    SEALED_EVENTS: (subjects.ALL_SEALED_EVENTS, 2 * _DAY_S, 256 * MIB),
    EVENTS: (subjects.ALL_EVENTS, 7 * _DAY_S, 1024 * MIB),
}
_MAX_HALVINGS = 8
MIN_STORAGE_MIB = 6  # of the three streams together, after that many halvings
_OVER_THE_ACCOUNTS_STREAM_SIZE = 10122


async def ensure_streams(jetstream: JetStreamContext, replicas: int | None) -> dict[str, int]:
    """Create what is missing. Limits that an operator has set on a stream stay as they are.

    NATS reserves a stream's whole size, and does not tell a client how much disk it has. So the
    sizes are halved until the new streams all fit. Returns the sizes that had to be reduced.
    """
    missing = [name for name in _STREAMS if not await _exists(jetstream, name)]
    created: set[str] = set()
    for halvings in count():
        reduced = {}
        try:
            for name in missing:
                subject, max_age_s, full_size = _STREAMS[name]
                config = StreamConfig(
                    name=name,
                    subjects=[subject],
                    max_age=max_age_s,
                    max_bytes=(size := max(full_size >> halvings, MIB)),
                    num_replicas=replicas or 1,
                )
                await (jetstream.update_stream if name in created else jetstream.add_stream)(config)
                created.add(name)
                if size < full_size:
                    reduced[name] = size
            break
        except APIError as error:
            if not lacks_storage(error) or halvings == _MAX_HALVINGS:
                raise
    return reduced


def lacks_storage(error: Exception) -> bool:
    """A cluster says so only in the text of a more general error, that it found no servers."""
    return isinstance(error, APIError) and (
        "insufficient storage" in str(error) or error.err_code == _OVER_THE_ACCOUNTS_STREAM_SIZE
    )


async def _exists(jetstream: JetStreamContext, name: str) -> bool:
    try:
        await jetstream.stream_info(name)
    except NotFoundError:
        return False
    return True


async def set_replicas(jetstream: JetStreamContext, replicas: int) -> None:
    for name in _STREAMS:
        config = (await jetstream.stream_info(name)).config
        if config.num_replicas != replicas:
            await jetstream.update_stream(config, num_replicas=replicas)
