from contextlib import suppress

import nats
from nats.errors import Error as NatsError
from nats.js.api import AckPolicy, ConsumerConfig, DeliverPolicy

from tenthousand.bus.streams import EVENTS
from tests.support.waiting import until


async def read_stream(cluster, after=0):
    """The messages that JetStream holds past this one, by their number."""

    async def ignore(_):
        pass

    async def attempt():
        bus = await nats.connect(cluster.nats_urls, error_cb=ignore)
        try:
            with suppress(NatsError):  # it may be electing a leader
                return [await _read(bus.jetstream(), after)]
        finally:
            await bus.close()

    return (await until(attempt, 120))[0]


async def _read(jetstream, after):
    last, held = (await jetstream.stream_info(EVENTS)).state.last_seq, {}
    config = ConsumerConfig(
        ack_policy=AckPolicy.NONE,
        mem_storage=True,
        num_replicas=1,
        deliver_policy=DeliverPolicy.BY_START_SEQUENCE,
        opt_start_seq=after + 1,
    )
    reader = await jetstream.pull_subscribe("tenk.events.>", stream=EVENTS, config=config)
    while last > after and last not in held:
        for message in await reader.fetch(min(2000, last - max(held, default=after)), timeout=3):
            held[message.metadata.sequence.stream] = message.data.decode()
    return held
