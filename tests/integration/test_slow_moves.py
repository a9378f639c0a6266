"""A move that Postgres holds up is logged once, and the line blames the right part."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from structlog.testing import capture_logs

from tenthousand.bus import owners
from tenthousand_gateway.live import command_times
from tests.support.players import refusal, sensible_move
from tests.support.waiting import until

WAITED_MS = """
SELECT 1000 * extract(epoch FROM clock_timestamp() - min(waitstart))::float FROM pg_locks
WHERE relation = $1::text::regclass AND NOT granted
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""


@pytest.fixture
def lines_about():
    with capture_logs() as lines:
        yield lambda command: [
            line
            for line in lines
            if line.get("command") == command and line["event"] == "slow_move"
        ]


@asynccontextmanager
async def locked(stack, table, mode):
    """Gives a function that waits until some statement has been held up for so many ms."""

    async def held_up_for(least_ms):
        async def long_enough():
            return (await stack.sql.fetchval(WAITED_MS, table) or 0) > least_ms

        await until(long_enough)

    async with stack.sql.acquire() as connection, connection.transaction():
        await connection.execute(f"LOCK {table} IN {mode} MODE")
        yield held_up_for


async def send_move(table, view, command):
    return await table.mover(view).send(table.id, **sensible_move(view), id=command)


def assert_adds_up(line):
    parts_ms = sum(line[f"{part}_ms"] for part in command_times.PARTS)
    assert parts_ms == pytest.approx(line["total_ms"], abs=1)


async def test_a_slow_commit_is_blamed_though_the_move_was_sent_again(api, stack, lines_about):
    table, other = await api.game(), await api.game()
    view, others_view = await table.view(), await other.view()
    requests = await stack.nats.subscribe("tenk_private.workers.*")

    async def until_sent(command):
        while command not in (await requests.next_msg(timeout=30)).data:
            pass

    async with locked(stack, "events", "SHARE") as held_up_for:
        first = asyncio.create_task(send_move(table, view, "held"))
        await held_up_for(0)
        second = asyncio.create_task(send_move(other, others_view, "behind"))
        await until_sent(b"behind")
        await until_sent(b"behind")
    await asyncio.gather(first, second)

    await until(lambda: lines_about("held") and lines_about("behind"))
    for command, at in (("held", table), ("behind", other)):
        (line,) = lines_about(command)
        assert (line["log_level"], line["table"], line["mostly"]) == ("warning", at.id, "commit")
        assert_adds_up(line)
    assert line["attempts"] > 1


async def test_a_slow_load_or_token_is_blamed(api, stack, lines_about):
    table = await api.game()
    view = await table.view()
    async with api.socket(table.id, token=table.mover(view).token) as socket:
        await socket.receive()
        await stack.restart("tables")
        async with locked(stack, "receipts", "ACCESS EXCLUSIVE") as held_up_for:
            await socket.send(**sensible_move(view), id="cold")
            await held_up_for(1_200)
        (line,) = await until(lambda: lines_about("cold"))
    assert (line["mostly"], line["token_ms"]) == ("load", 0)

    view = await table.view()
    async with locked(stack, "guest_tokens", "ACCESS EXCLUSIVE") as held_up_for:
        sending = asyncio.create_task(send_move(table, view, "by-http"))
        await held_up_for(1_200)
    await sending
    (line,) = await until(lambda: lines_about("by-http"))
    assert (line["mostly"], line["outcome"]) == ("token", "ok")


async def test_a_move_that_times_out_is_explained_by_its_late_answer(
    api, stack, lines_about, monkeypatch
):
    table = await api.game()
    view = await table.view()
    async with locked(stack, "events", "SHARE"):
        assert refusal(await send_move(table, view, "late")) == (503, "unavailable")
        (line,) = await until(lambda: lines_about("late"))
    assert (line["outcome"], line["mostly"]) == ("unavailable", "commit")
    assert_adds_up(line)

    await stack.stop("tables")
    monkeypatch.setattr(owners, "REQUEST_TIMEOUT_S", 0.2)
    monkeypatch.setattr(command_times, "AWAIT_OWNER_S", 0)
    assert refusal(await send_move(table, view, "lost")) == (503, "unavailable")
    (line,) = await until(lambda: lines_about("lost"))
    assert line["unanswered_ms"] >= 200
    assert line["commit_ms"] == 0
