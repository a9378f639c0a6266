import pytest

from tenthousand.app.migration import migrate_all
from tenthousand.bus.publishing import publish
from tenthousand.bus.streams import EVENTS
from tenthousand.bus.subjects import ALL_EVENTS
from tenthousand.store.outbox import OutboxEvent
from tests.support.players import QUICK
from tests.support.readers import plain_subscriber, stream_consumer
from tests.support.waiting import until


async def test_every_event_is_a_message_once_even_across_a_clean_restart(api, stack):
    subscriber = await plain_subscriber(stack.nats)
    table = await api.game(rules=QUICK)
    await table.move()
    await subscriber.has(await table.log())
    await stack.restart("tables")
    await table.finish()
    log = await table.log()
    for reader in (subscriber, await stream_consumer(stack.nats)):
        await reader.has(log)
        assert reader.messages == log


async def test_events_committed_while_nats_is_away_are_relayed_later(
    api, stack, nats_link, monkeypatch
):
    # The event is the fallback's, which would race with the worker giving its leases up.
    monkeypatch.setattr("tenthousand_tables.ownership.lease_holder.MAX_DISCONNECTED_S", 3600)
    await stack.restart("tables", nats_url=nats_link.url)
    table = await api.game(1, preset="solo", bots=["easy"], bot_pace_ms=300)
    while (answer := await table.move())["table"]["turn"]["seat"] == 0:
        pass
    nats_link.cut()
    await api.view_when(table.id, lambda view: view["seq"] > answer["table"]["seq"])
    nats_link.restore()
    await (await stream_consumer(stack.nats)).has(await table.log())


async def test_a_publish_whose_acknowledgement_is_lost_is_sent_again(api, stack, nats_link):
    await stack.restart("tables", nats_url=nats_link.url)
    table = await api.game()
    reader = await stream_consumer(stack.nats)
    await reader.has(await table.log())
    nats_link.cut_after = b".rolled "
    await table.move()
    log = await table.log()
    await until(lambda: len(reader.messages) > len(log))
    await reader.has(log)


async def test_a_new_owner_relays_what_the_last_one_had_not(api, stack):
    table = await api.game()
    await stack.stop("tables")
    await stack.nats.jetstream().purge_stream(EVENTS)
    await stack.sql.execute("UPDATE relay_cursors SET position = 0")
    await stack.start("tables")
    await (await stream_consumer(stack.nats)).has(await table.log())


async def test_a_lost_stream_is_made_again_and_play_goes_on(api, stack):
    await stack.nats.jetstream().delete_stream(EVENTS)
    table = await api.game()

    async def stream_is_back():
        return EVENTS in [info.config.name for info in await stack.nats.jetstream().streams_info()]

    await until(stream_is_back)
    await (await stream_consumer(stack.nats)).has(await table.log())


async def test_the_stream_is_bounded_and_an_operators_limits_are_left_alone(idle_stack):
    jetstream = idle_stack.nats.jetstream()
    config = (await jetstream.stream_info(EVENTS)).config
    assert (config.max_age, config.max_bytes) == (7 * 24 * 3600, 2**30)
    await jetstream.update_stream(config, max_age=3600)
    await migrate_all(idle_stack.settings())
    assert (await jetstream.stream_info(EVENTS)).config.max_age == 3600
    await jetstream.delete_stream(EVENTS)


@pytest.mark.parametrize("reply", [b"", b"thanks", b"{}"])
async def test_a_subscribers_reply_is_not_taken_for_jetstreams(idle_stack, reply):
    async def answer(message):
        await message.respond(reply)

    await idle_stack.nats.subscribe(ALL_EVENTS, cb=answer)
    events = {7: [OutboxEvent(position, "t", "rolled", b"{}") for position in range(50)]}
    assert await publish(idle_stack.nats, events) == {7}


async def test_a_jetstream_too_slow_for_a_whole_round_is_sent_smaller_ones(api, stack, monkeypatch):
    async def three_at_most(nats, events):
        return await publish(nats, events) if sum(map(len, events.values())) <= 3 else set()

    table = await api.game()
    await stack.stop("tables")
    await stack.nats.jetstream().purge_stream(EVENTS)
    await stack.sql.execute("UPDATE relay_cursors SET position = 0")
    monkeypatch.setattr("tenthousand_tables.relay.relay.publish", three_at_most)
    await stack.start("tables")
    await (await stream_consumer(stack.nats)).has(await table.log())
