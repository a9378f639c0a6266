"""What a table worker hears from NATS. A handler never waits, since its subscription would too."""

from collections.abc import Mapping

from faststream.nats import NatsRoute, NatsRouter

from tenthousand.bus import messages, subjects
from tenthousand.bus.faststream_app import FromContext, decoding_with, heartbeat_route
from tenthousand.bus.messages import RequestBatch, Route
from tenthousand_tables.batch_loop import BatchLoop
from tenthousand_tables.ownership.lease_holder import LeaseHolder
from tenthousand_tables.ownership.partition import Partition
from tenthousand_tables.table import Job


def create_router(own_subject: str) -> NatsRouter:
    async def on_route_lookup(partitions: FromContext[Mapping[int, Partition]]) -> bytes:
        held = [number for number, each in partitions.items() if each.held and not each.leaving]
        return messages.encode(Route(own_subject, held))

    requests, worker_id = decoding_with(messages.decode_requests), decoding_with(bytes.decode)
    return NatsRouter(
        handlers=[
            # The batch loop answers these, after its commit.
            NatsRoute(on_requests, own_subject, decoder=requests, no_reply=True),
            NatsRoute(on_route_lookup, subjects.ROUTE_LOOKUPS),
            NatsRoute(on_leases_changed, subjects.LEASES_CHANGED, decoder=worker_id, no_reply=True),
            heartbeat_route(),
        ]
    )


async def on_requests(batch: RequestBatch, batch_loop: FromContext[BatchLoop]) -> None:
    for number, request in batch.requests:
        batch_loop.submit(Job(request, batch.sender, number))


async def on_leases_changed(worker: str, lease_holder: FromContext[LeaseHolder]) -> None:
    lease_holder.note_change(worker)
