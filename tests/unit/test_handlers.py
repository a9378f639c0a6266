"""The services' FastStream handlers and middleware, on FastStream's test broker."""

import math
from contextlib import asynccontextmanager
from types import SimpleNamespace

import msgspec
import pytest
from faststream.nats import TestNatsBroker
from structlog.testing import capture_logs

from tenthousand.bus import messages, subjects
from tenthousand.bus.bots import BotRequest
from tenthousand.bus.faststream_app import create_broker
from tenthousand.bus.messages import ReadView, RequestBatch, Route, Sender
from tenthousand.bus.uptime import Uptime
from tenthousand.bus.watchdog import Watchdog
from tenthousand.game.view import view_for_bots
from tenthousand_bots import handlers as bots
from tenthousand_gateway.live.reconnections import Reconnections
from tenthousand_tables import handlers as tables
from tenthousand_tables.ownership.partition import Partition
from tenthousand_tables.table import Job
from tests.support.games import classic
from tests.support.guards import metric

WORKER = subjects.worker("one")


@asynccontextmanager
async def serving(service, router, **context):
    broker = create_broker(service, router)
    for name, value in {"watchdog": Watchdog(nats=None), **context}.items():
        broker.context.set_global(name, value)
    async with TestNatsBroker(broker):
        yield broker


async def test_a_batch_becomes_jobs_in_order_for_the_cost_of_one_handler_call():
    jobs, sender = [], Sender("inbox", gets_updates=True)
    batch = RequestBatch(sender, [(7, ReadView("a")), (8, ReadView("b"))])
    calls = metric("tenk_handler_seconds_count", kind="workers")
    batch_loop = SimpleNamespace(submit=jobs.append)
    async with serving("tables", tables.create_router(WORKER), batch_loop=batch_loop) as broker:
        await broker.publish(messages.encode(batch), WORKER)
    assert jobs == [Job(ReadView("a"), sender, 7), Job(ReadView("b"), sender, 8)]
    assert metric("tenk_handler_seconds_count", kind="workers") == calls + 1


async def test_a_route_names_only_the_partitions_that_take_jobs():
    partitions = {number: Partition(number, 1, 0, math.inf) for number in range(4)}
    partitions[1].leaving, partitions[2].held_until_s = True, 0
    async with serving("tables", tables.create_router(WORKER), partitions=partitions) as broker:
        reply = await broker.request(b"", subjects.ROUTE_LOOKUPS)
    assert messages.decode_route(reply.body) == Route(WORKER, [0, 3])


async def test_a_heartbeat_ends_an_outage():
    times = iter(range(100))
    uptime = Uptime(lambda: next(times))
    async with serving("tables", tables.create_router(WORKER), uptime=uptime) as broker:
        await broker.publish(next(Reconnections().heartbeats()), subjects.GATEWAY_HEARTBEAT)
    assert uptime.served_since_ms() == uptime.served_since_ms() == 0


async def test_a_message_that_cannot_be_decoded_is_logged():
    async with serving("tables", tables.create_router(WORKER)) as broker:
        with capture_logs() as lines, pytest.raises(msgspec.DecodeError):
            await broker.publish(b"nonsense", WORKER)
    assert [(line["event"], line["subject"]) for line in lines] == [("handler_failed", WORKER)]


async def test_a_bots_request_is_queued_and_its_repeat_has_half_the_time():
    game, queued = classic(), []
    request = BotRequest(view_for_bots(game.state, 0))
    worker = SimpleNamespace(queue_move=lambda *arguments: queued.append(arguments))
    async with serving("bots", bots.create_router(), worker=worker) as broker:
        for subject in (subjects.bot("easy"), subjects.repeat(subjects.bot("easy"))):
            await broker.publish(msgspec.json.encode(request), subject, reply_to="inbox")
        assert (await broker.request(b"", subjects.ping("bots"))).body == b"ready"
    assert queued == [("easy", request.table, "inbox", timeout_s) for timeout_s in (3, 1.5)]


async def test_a_full_worker_refuses_a_question_but_leaves_its_repeat_to_the_others():
    refused = []

    async def publish(subject, _payload):
        refused.append(subject)

    full = SimpleNamespace(queue_question=lambda *_: False)
    async with serving("bots", bots.create_router(), worker=full, publish=publish) as broker:
        await broker.publish(b"log", subjects.REVIEWS, reply_to="first")
        await broker.publish(b"log", subjects.repeat(subjects.REVIEWS), reply_to="repeat")
    assert refused == ["first"]
