"""Commands that go straight to a worker, in parcels."""

import asyncio
from collections import Counter

import pytest

from tenthousand.bus import messages, owners, subjects
from tenthousand.bus.listening import Listener
from tenthousand.bus.messages import GuestCommand, ReadNames
from tenthousand.refusal import Refusal
from tenthousand.runtime.tasks import background, every
from tenthousand.store.reading import read_lines
from tests.support.players import sensible_move
from tests.support.waiting import until


@pytest.fixture
async def asker(stack):
    """It never gives an attempt up by itself, so only a word from NATS or a worker moves it on."""
    asker = owners.Owners(stack.nats)
    await asker.listen(Listener(stack.nats))
    return asker


async def test_requests_made_together_share_a_message_and_each_gets_its_own_answer(
    api, stack, asker
):
    tables = [await api.game() for _ in range(3)]
    async with background(asker.run()):
        for table in tables:
            await asker.ask(ReadNames(table.id))
        heard = await stack.nats.subscribe(subjects.worker("*"))
        refused = GuestCommand(tables[0].id, tables[0].guests[0].id, "a", b'{"type":"start"}')
        *updates, refusal = await asyncio.gather(
            *(asker.ask(ReadNames(table.id)) for table in tables),
            asker.ask(refused),
            return_exceptions=True,
        )
    while (parcel := await heard.next_msg(timeout=30)).headers:
        pass  # a probe
    assert len(messages.requests_decoder.decode(parcel.data)) == 4
    for table, update in zip(tables, updates, strict=True):
        assert f'"id":"{table.id}"'.encode() in update.view
    assert isinstance(refusal, Refusal)
    assert refusal.code == "wrong_phase"


async def test_requests_past_the_bound_wait_their_turn_unless_they_are_given_up(
    api, stack, asker, monkeypatch
):
    monkeypatch.setattr(owners, "MOST_IN_FLIGHT", 2)
    table = await api.game()
    async with background(asker.run()):
        await asker.ask(ReadNames(table.id))
        heard = await stack.nats.subscribe(subjects.worker("*"))
        start = b'{"type":"start"}'
        asking = {
            name: asyncio.create_task(
                asker.ask(GuestCommand(table.id, table.guests[0].id, name, start))
            )
            for name in "abcdef"
        }
        await asyncio.sleep(0)
        for name in "ad":  # one in flight, and one that waits
            asking.pop(name).cancel()
        refusals = await asyncio.gather(*asking.values(), return_exceptions=True)
    assert [refusal.code for refusal in refusals] == ["wrong_phase"] * 4
    parcels = []
    while len("".join(parcels)) < 5:
        if not (parcel := await heard.next_msg(timeout=30)).headers:
            requests = messages.requests_decoder.decode(parcel.data)
            parcels.append("".join(request.id for _, request in requests))
    assert "".join(parcels) == "abcef"
    assert max(map(len, parcels)) == 2


UPDATE = messages.Update(1, [], 0, b"")
NEIGHBOURS = [table for table in map(str, range(5_000)) if subjects.partition_of(table) == 0][:50]
MOCK = subjects.worker("mock")


@pytest.fixture
async def mocked(idle_stack, monkeypatch):
    """An asker, and what it asks of a worker who answers for any table but the first."""
    monkeypatch.setattr(owners, "ATTEMPT_S", 600)
    monkeypatch.setattr(owners, "PATIENCE_S", 600)
    nats, asked = idle_stack.nats, Counter()

    async def answer(message):
        requests = messages.requests_decoder.decode(message.data)
        asked[message.subject] += len(requests)
        if answers := [(n, UPDATE) for n, each in requests if each.table != NEIGHBOURS[0]]:
            await nats.publish(message.reply, messages.encode(answers), MOCK)

    for subject in (subjects.requests(0), MOCK):
        await nats.subscribe(subject, cb=answer)
    asker = owners.Owners(nats)
    await asker.listen(Listener(nats))
    return asker, asked


async def test_only_a_few_requests_look_for_a_worker_and_the_rest_follow_them(mocked):
    asker, asked = mocked
    async with background(asker.run()):
        answers = await asyncio.gather(*(asker.ask(ReadNames(table)) for table in NEIGHBOURS[1:]))
    assert answers == [UPDATE] * 49
    assert asked == {subjects.requests(0): owners.MOST_SCOUTS, MOCK: 49 - owners.MOST_SCOUTS}


async def test_a_table_that_is_stuck_holds_up_no_other(mocked):
    asker, asked = mocked
    stuck = [asker.ask(ReadNames(NEIGHBOURS[0])) for _ in range(2 * owners.MOST_SCOUTS)]
    async with background(asker.run(), *stuck):
        await until(lambda: asked)
        assert await asker.ask(ReadNames(NEIGHBOURS[1])) == UPDATE


async def test_a_request_is_given_up_in_time_whether_it_is_sent_or_waits(mocked, monkeypatch):
    asker, _ = mocked
    monkeypatch.setattr(owners, "MOST_IN_FLIGHT", 1)
    async with background(asker.run(), every(0.01, asker.expire)):
        await asker.ask(ReadNames(NEIGHBOURS[1]))
        monkeypatch.setattr(owners, "PATIENCE_S", 0.1)
        stuck = [asker.ask(ReadNames(NEIGHBOURS[0])) for _ in range(2)]
        refusals = await asyncio.gather(*stuck, return_exceptions=True)
    assert [refusal.code for refusal in refusals] == ["unavailable"] * 2


async def test_a_repeat_of_the_last_command_costs_no_read(api, monkeypatch):
    table, sent = await api.game(), []
    for name in "ab":
        view = await table.view()
        mover, move = table.mover(view), {**sensible_move(view), "id": name}
        sent.append((mover, move, (await mover.do(table.id, **move))["events"]))
    reads = []

    def counted(*given, first, last):
        reads.append(first)
        return read_lines(*given, first=first, last=last)

    monkeypatch.setattr("tenthousand_tables.dealer.read_lines", counted)
    for mover, move, events in sent:
        assert (await mover.do(table.id, **move))["events"] == events
    assert reads == [sent[0][2][0]["seq"]]


async def test_a_request_follows_its_table_to_another_worker_and_back(api, stack, asker):
    ana = await api.guest()
    tables = [(await ana.open())["id"] for _ in range(16)]
    shares = "SELECT count(DISTINCT worker) FROM leases HAVING count(worker) = 64"

    async def ask_all():
        updates = await asyncio.gather(*(asker.ask(ReadNames(table)) for table in tables))
        assert [update.seq for update in updates] == [2] * len(tables)

    async def has_two_owners():
        return await stack.sql.fetchval(shares) == 2

    async with background(asker.run()):
        await ask_all()
        await stack.start("tables 2")  # the first worker says that it has some no longer
        await until(has_two_owners)
        await ask_all()
        await stack.stop("tables")  # and now NATS says that it has gone
        await ask_all()


async def test_a_parcel_that_is_lost_is_asked_again(api, stack, nats_link):
    await stack.restart("gateway", nats_url=nats_link.url)
    table = await api.game()
    before = await table.view()
    nats_link.cut_before = b"PUB tenk_private.workers."
    answer = await table.move()
    assert nats_link.cut_before is None
    assert answer["events"][0]["seq"] == before["seq"] + 1
    assert answer["events"] == (await table.log())[before["seq"] :]
