"""The public Python client, on a link that is cut at the worst moments."""

import asyncio
import json

import pytest

from tenthousand import client as tenk
from tests.support.proxy import Proxy
from tests.support.waiting import WAIT_TIMEOUT_S

A_FRAME = b"\x81"  # how any text frame starts. The rest of a client's is masked.


async def test_a_connection_reconnects_resumes_and_sends_again(stack, api):
    heard = []

    async def hear_until(condition):
        async with asyncio.timeout(WAIT_TIMEOUT_S):
            async for news in connection.news():
                heard.append(news)
                if condition(news):
                    break
        return news

    async with Proxy(stack.url) as link, tenk.Client(link.url) as client:
        await client.become_guest("Ana")
        table = (await client.open_table("classic")).id
        async with tenk.TableConnection(client, table, after=1) as connection:
            await hear_until(lambda news: news == tenk.Present([0]))

            link.cut_before = A_FRAME
            await connection.send(tenk.AddBot("easy"))
            await hear_until(lambda _: not connection.waiting)

            link.cut_after = A_FRAME
            await connection.send(tenk.AddBot("hard"))
            await api.view_when(table, lambda view: len(view["seats"]) == 3)
            link.cut()
            await (await api.guest("Bo")).do(table, type="join")
            await hear_until(lambda _: link.refused_connections)
            assert connection.waiting
            link.restore()
            update = await hear_until(lambda _: not connection.waiting)
            assert [seat.bot for seat in update.table.seats] == [None, "easy", "hard", None]

            # A reader that gives up waiting loses nothing.
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(hear_until(lambda _: False), 0.01)
            await connection.send(tenk.Roll(update.table.seq))
            assert (await hear_until(lambda _: not connection.waiting)).code == "wrong_phase"
        async with api.socket(table) as watcher:
            await watcher.shows_present([])

    assert heard.count(tenk.Disconnected()) >= 3
    lines = [line for news in heard if isinstance(news, tenk.Update) for line in news.lines]
    assert [json.loads(line) for line in lines] == (await api.log(table))[1:]


async def test_a_request_whose_answer_is_lost_counts_once(stack):
    async with Proxy(stack.url) as link, tenk.Client(link.url) as client:
        await client.become_guest("Ana")
        link.cut_after = b'"preset"'
        table = await client.open_table("classic")
        assert link.cut_after is None
        link.cut_after = b'"add_bot"'
        view = await client.send(table.id, tenk.AddBot("easy"))
        assert (link.cut_after, len(view.seats)) == (None, 2)
        mine = await client.ask("GET", "/v1/guests/me/tables")
        assert [each["id"] for each in mine["tables"]] == [table.id]
        log = await client.ask("GET", f"/v1/tables/{table.id}/events")
        assert (log.encode(), log.count("\n")) == (await client.export(table.id), view.seq)


async def test_a_mistake_is_refused_with_its_cause_and_never_waited_on(stack):
    async with tenk.Client(stack.url) as client:
        guest = await client.become_guest("Ana")
        assert guest.token not in repr(guest)
        table = await client.open_table("classic")
        with pytest.raises(tenk.Refusal, match="no table with the id"):
            tenk.TableConnection(client, f"{table.id}/events")
        with pytest.raises(tenk.Refusal, match="A path is like"):
            await client.ask("GET", "v1/presets")
        with pytest.raises(tenk.Refusal, match="past this table's last event"):
            await anext(tenk.TableConnection(client, table.id, after=99).news())

        connection = tenk.TableConnection(client, table.id)
        with pytest.raises(tenk.Refusal, match="length <= 64"):
            await connection.send(tenk.Start(id="x" * 65))
        with pytest.raises(tenk.Refusal, match="at most 16384 bytes"):
            await connection.send(tenk.AddBot("x" * 70_000))
        assert not connection.waiting

        assert await client.ask("DELETE", "/v1/guests/me") == ""
        with pytest.raises(tenk.Refusal) as refused:
            await anext(connection.news())
        assert refused.value.code == "unauthenticated"
