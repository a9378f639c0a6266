"""Requests to tables' owners: batches, routes, bounds and repeats, over a real NATS."""

import asyncio
from types import SimpleNamespace

import pytest

from tenthousand.bus import messages, owners, subjects
from tenthousand.bus.messages import Answer, GuestCommand, ReadNames, ReadView, Route, Update
from tenthousand.bus.owners import PARTITIONS, open_owners
from tenthousand.refusal import Refusal
from tests.support.players import sensible_move
from tests.support.waiting import until

STUCK = "stuck"


@pytest.fixture
async def asker(stack, monkeypatch):
    """No attempt times out, so only a message from NATS or a worker moves a request on."""
    monkeypatch.setattr(owners, "ATTEMPT_TIMEOUT_S", 600)
    async with open_owners(stack.nats) as asker:
        yield asker


@pytest.fixture
async def mock(idle_stack, monkeypatch):
    """A worker that holds every partition, and answers for every table except `STUCK`."""
    monkeypatch.setattr(owners, "ATTEMPT_TIMEOUT_S", 600)
    monkeypatch.setattr(owners, "REQUEST_TIMEOUT_S", 600)
    nats, subject = idle_stack.nats, subjects.worker("mock")
    mock = SimpleNamespace(batches=[], lookups=0)

    async def on_lookup(message):
        mock.lookups += 1
        await message.respond(messages.encode(Route(subject, list(range(PARTITIONS)))))

    async def on_requests(message):
        batch = messages.decode_requests(message.data)
        mock.batches.append([request.table for _, request in batch.requests])
        answers = [
            Answer(batch.sender.inbox, number, Update(request.table, 0, [], b""))
            for number, request in batch.requests
            if request.table != STUCK
        ]
        await nats.publish(batch.sender.inbox, messages.encode(answers))

    await nats.subscribe(subjects.ROUTE_LOOKUPS, cb=on_lookup)
    await nats.subscribe(subject, cb=on_requests)
    async with open_owners(nats) as mock.asker:
        yield mock


async def test_requests_made_together_share_a_message_and_each_gets_its_own_answer(
    api, stack, asker
):
    tables = [await api.game() for _ in range(3)]
    await asker.ask(ReadNames(tables[0].id))
    heard = await stack.nats.subscribe(subjects.worker("*"))
    refused = GuestCommand(tables[0].id, tables[0].guests[0].id, "a", b'{"type":"start"}')
    *updates, refusal = await asyncio.gather(
        *(asker.ask(ReadNames(table.id)) for table in tables),
        asker.ask(refused),
        return_exceptions=True,
    )
    while (batch := await heard.next_msg(timeout=30)).headers:
        pass  # a probe
    assert len(messages.decode_requests(batch.data).requests) == 4
    for table, update in zip(tables, updates, strict=True):
        assert f'"id":"{table.id}"'.encode() in update.view
    assert isinstance(refusal, Refusal)
    assert refusal.code == "wrong_phase"


async def test_requests_past_the_bound_wait_their_turn_unless_they_are_given_up(mock, monkeypatch):
    await mock.asker.ask(ReadView("-"))
    monkeypatch.setattr(owners, "MAX_IN_FLIGHT", 2)
    asking = {name: asyncio.create_task(mock.asker.ask(ReadView(name))) for name in "abcdef"}
    await asyncio.sleep(0)
    await asyncio.sleep(0)
    for name in "ad":  # one in flight, and one that waits
        asking.pop(name).cancel()
    assert [update.table for update in await asyncio.gather(*asking.values())] == list("bcef")
    assert ["".join(batch) for batch in mock.batches] == ["-", "ab", "ce", "f"]


async def test_a_crowd_of_requests_shares_its_route_lookup_and_keeps_its_order(mock, monkeypatch):
    monkeypatch.setattr("tenthousand.bus.route_lookups.LOOKUP_INTERVAL_S", 600)
    tables = [table for table in map(str, range(9_000)) if owners.partition_of(table) == 0][:120]
    updates = await asyncio.gather(*(mock.asker.ask(ReadView(table)) for table in tables))
    assert [update.table for update in updates] == tables
    assert mock.lookups == 1
    assert mock.batches == [tables]


async def test_a_table_that_is_stuck_holds_up_no_other(mock):
    for _ in range(8):
        mock.asker.send(ReadView(STUCK))
    await until(lambda: mock.batches)
    assert (await mock.asker.ask(ReadView("other"))).table == "other"


async def test_a_request_is_given_up_in_time_whether_it_is_sent_or_waits(mock, monkeypatch):
    await mock.asker.ask(ReadView("other"))
    monkeypatch.setattr(owners, "MAX_IN_FLIGHT", 1)
    monkeypatch.setattr(owners, "REQUEST_TIMEOUT_S", 0.1)
    stuck = [mock.asker.ask(ReadView(STUCK)) for _ in range(2)]
    refusals = await asyncio.gather(*stuck, return_exceptions=True)
    assert [refusal.code for refusal in refusals] == ["unavailable"] * 2


async def test_a_repeated_command_gets_its_first_events_and_is_news_to_nobody(api, stack):
    table, sent = await api.game(), []
    for name in "ab":
        view = await table.view()
        mover, move = table.mover(view), {**sensible_move(view), "id": name}
        sent.append((mover, move, (await mover.do(table.id, **move))["events"]))
    heard = await stack.nats.subscribe(subjects.UPDATES)
    for mover, move, events in sent:
        assert (await mover.do(table.id, **move))["events"] == events
    await stack.nats.flush()
    assert not any([(await heard.next_msg()).data for _ in range(heard.pending_msgs)])


async def test_a_request_follows_its_table_to_another_worker_and_back(api, stack, asker):
    ana = await api.guest()
    tables = [(await ana.open())["id"] for _ in range(16)]
    shares = "SELECT count(DISTINCT worker) FROM leases HAVING count(worker) = 64"

    async def ask_all():
        updates = await asyncio.gather(*(asker.ask(ReadNames(table)) for table in tables))
        assert [update.seq for update in updates] == [2] * len(tables)

    async def has_two_owners():
        return await stack.sql.fetchval(shares) == 2

    await ask_all()
    await stack.start("tables 2")  # the first worker refuses the tables that it handed over
    await until(has_two_owners)
    await ask_all()
    await stack.stop("tables")  # and now NATS says that it has gone
    await ask_all()


async def test_a_batch_that_is_lost_is_sent_again(api, stack, nats_link):
    await stack.restart("gateway", nats_url=nats_link.url)
    table = await api.game()
    before = await table.view()
    nats_link.cut_before = b"PUB tenk_private.workers."
    answer = await table.mover(before).do(table.id, **sensible_move(before))
    assert nats_link.cut_before is None
    assert answer["events"][0]["seq"] == before["seq"] + 1
    assert answer["events"] == (await table.log())[before["seq"] :]
