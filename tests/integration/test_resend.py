"""`tenk admin resend`."""

import asyncio
import json
import shutil

import nats
import pytest

from tenthousand.app import resending
from tenthousand.bus.publishing import publish
from tenthousand.bus.streams import DAILY_NEWS, EVENTS, SEALED_EVENTS
from tenthousand.game.days import day_at, opens_ms
from tenthousand.game.times import to_ms, to_text
from tenthousand.runtime.fault import Fault
from tenthousand.store import outbox
from tenthousand.store.database import open_database
from tests.support.forked import tenk
from tests.support.players import ok
from tests.support.readers import stream_consumer
from tests.support.stack import OPERATOR_TOKEN
from tests.support.up import one_line_error
from tests.support.waiting import until

MINUTE = 60_000


async def kept(bus, stream):
    jetstream = bus.jetstream()
    state = (await jetstream.stream_info(stream)).state
    numbers = range(state.first_seq, state.first_seq + state.messages)
    return [json.loads((await jetstream.get_msg(stream, number)).data) for number in numbers]


async def resend(stack, since_ms):
    async with open_database(stack.settings()) as database:
        return await resending.resend(database, stack.nats, since_ms, None)


async def store(stack, times_ms, *, partition=5):
    """Store one table's log, with an event at each of these times."""
    table = f"t{partition}"
    log = [
        {"table": table, "seq": seq, "type": "rolled", "at": to_text(ms)}
        for seq, ms in enumerate(times_ms, 1)
    ]
    rows = [(table, e["seq"], "rolled", json.dumps(e), partition, e["seq"]) for e in log]
    columns = ["table_id", "seq", "type", "body", "partition", "position"]
    await stack.sql.copy_records_to_table("events", records=rows, columns=columns)
    return log


async def test_lost_streams_are_made_whole_and_sealed_events_stay_private(api, stack, tmp_path):
    since = day_at(stack.clock())
    table = await api.game()
    await table.move()
    daily = ok(await (await api.guest()).post("/v1/daily/table"))
    sealed = await api.log(daily["id"], {"Authorization": f"Bearer {OPERATOR_TOKEN}"})
    await until(lambda: stack.sql.fetchval("SELECT max(announcements) FROM days"))
    await stack.stop("tables", "scheduler")
    news = await kept(stack.nats, DAILY_NEWS)
    for stream in (EVENTS, SEALED_EVENTS, DAILY_NEWS):
        await stack.nats.jetstream().delete_stream(stream)

    servers = {"TENK_DATABASE_URL": stack.database_url, "TENK_NATS_URL": stack.nats_url}
    words = ("admin", "resend", "--since", since, "--json")
    done = await asyncio.to_thread(tenk, tmp_path, *words, **servers)
    log = await table.log()
    assert json.loads(done.stdout) == {
        "since": f"{since}T00:00:00.000Z",
        "events": len(log) + len(sealed),
        "daily_news": len(news),
    }
    assert await kept(stack.nats, EVENTS) == log
    assert await kept(stack.nats, SEALED_EVENTS) == sealed
    assert await kept(stack.nats, DAILY_NEWS) == news


async def test_a_reader_past_a_gap_gets_every_move_made_during_the_resend(api, stack, monkeypatch):
    async def publish_after_a_move(bus, events):
        if moves:
            await moves.pop()()
            last = (await table.log())[-1]
            await until(lambda: last in reader.messages)  # from the relay, beyond the gap
        return await publish(bus, events)

    table = await api.game()
    await (await stream_consumer(stack.nats)).has(await table.log())
    await stack.nats.jetstream().purge_stream(EVENTS)
    reader, moves = await stream_consumer(stack.nats), [table.move]
    monkeypatch.setattr(resending, "publish", publish_after_a_move)
    await resend(stack, 0)
    await reader.has(await table.log())


async def test_it_starts_at_the_time_and_reads_little_before_it(idle_stack, monkeypatch):
    async def counting(*arguments, **options):
        read = await read_after(*arguments, **options)
        rounds.append(sum(map(len, read.values())))
        return read

    read_after, rounds = outbox.read_after, []
    monkeypatch.setattr(outbox, "read_after", counting)
    log = await store(idle_stack, range(0, 5000 * MINUTE, MINUTE))
    await store(idle_stack, [1, 2, 3], partition=63)
    assert (await resend(idle_stack, 4900 * MINUTE)).events == 100
    assert await kept(idle_stack.nats, EVENTS) == log[4900:]
    assert sum(rounds) < 200
    assert max(rounds) == resending.EVENTS_PER_PARTITION


async def test_an_owner_with_a_slow_clock_leaves_no_gap(idle_stack):
    since_ms = 10 * MINUTE
    log = await store(idle_stack, [since_ms - 1] * 70 + [since_ms] + [since_ms - 5000] * 100)
    await resend(idle_stack, since_ms)
    assert await kept(idle_stack.nats, EVENTS) == log[70:]


async def test_only_announcements_that_were_made_are_sent_and_in_order(idle_stack):
    for day, made in ((1, 2), (2, 2), (3, 1), (4, 0)):
        row = "INSERT INTO days (day, seed, announcements) VALUES ($1, $2, $3)"
        await idle_stack.sql.execute(row, f"2026-03-0{day}", bytes([day] * 32), made)
    await resend(idle_stack, opens_ms("2026-03-02"))
    news = [(each["day"][-1], each.get("seed")) for each in await kept(idle_stack.nats, DAILY_NEWS)]
    assert news == [("2", None), ("1", "01" * 32), ("3", None), ("2", "02" * 32)]


async def test_what_is_not_acknowledged_is_sent_again_or_reported(idle_stack, monkeypatch):
    async def lose_the_first_round(bus, events):
        monkeypatch.setattr(resending, "publish", publish)
        return set()

    log = await store(idle_stack, [1, 2, 3])
    monkeypatch.setattr(resending, "publish", lose_the_first_round)
    assert (await resend(idle_stack, 2)).events == 2
    assert await kept(idle_stack.nats, EVENTS) == log[1:]

    jetstream = idle_stack.nats.jetstream()
    await jetstream.update_stream((await jetstream.stream_info(EVENTS)).config, max_msg_size=1)
    monkeypatch.setattr(resending, "GIVE_UP_S", 0)
    try:
        with pytest.raises(Fault, match="JetStream did not store everything"):
            await resend(idle_stack, 0)
    finally:
        await jetstream.delete_stream(EVENTS)


@pytest.mark.parametrize(
    "typed",
    ["2026-03-01", " 2026-03-01 00:00", "2026-03-01t01:00+01:00", "2026-03-01T00:00:00.000Z"],
)
def test_a_time_is_read_as_people_type_it(typed):
    assert resending.read_since(typed, to_ms("2026-03-02T00:00Z")) == opens_ms("2026-03-01")


@pytest.mark.parametrize(
    ("typed", "cause"), [("03/01/26", "such as 2026-03-01"), ("2999-01-01", "in the future")]
)
def test_a_wrong_time_is_refused_before_anything_is_sent(tmp_path, typed, cause):
    assert cause in one_line_error(tenk(tmp_path, "admin", "resend", "--since", typed))


@pytest.mark.slow
@pytest.mark.local_programs
async def test_a_wiped_store_is_made_whole_beside_tenk_up(up, up_api):
    table = await up_api.game()
    await table.move()
    await up.stop()
    shutil.rmtree(up.data / "nats")
    await up.start()
    await table.move()
    since = (await table.log())[0]["at"]
    done = await asyncio.to_thread(tenk, up.home, "admin", "resend", "--since", since)
    assert f"sent again: {len(await table.log())}\n" in done.stdout
    async with await nats.connect(up.settings["TENK_NATS_URL"]) as bus:
        await (await stream_consumer(bus)).has(await table.log())
