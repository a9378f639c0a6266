"""A client that resumes from a copy of the log that is not the table's is told so."""

import asyncio
from contextlib import aclosing

import pytest

from tenthousand.client import Client, Refusal, TableConnection, Update
from tests.support.players import refusal
from tests.support.table_faults import lose_events_from

WRONG = "0" * 64


async def outcomes(api, table, **resume):
    """How a socket and a stream answer a client that resumes like this."""
    async with api.socket(table, **resume) as socket:
        frame = await socket.receive()
    async with api.http.stream("GET", f"/v1/tables/{table}/stream", params=resume) as stream:
        return frame.get("code", "resumed"), stream.status_code


RESUMED, REFUSED = ("resumed", 200), ("invalid", 400)


@pytest.mark.shared_stack
async def test_a_hash_is_checked_against_the_event_that_after_names(api):
    table = await api.game()
    log, path = await table.log(), f"/v1/tables/{table.id}/events"
    for event in (log[0], log[-1]):
        seq = event["seq"]
        assert await outcomes(api, table.id, after=seq, hash=event["hash"]) == RESUMED
        rest = await api.http.get(path, params={"after": seq, "hash": event["hash"]})
        assert len(rest.text.splitlines()) == len(log) - seq
        for wrong in (WRONG, log[1]["hash"], "", "\0"):
            assert await outcomes(api, table.id, after=seq, hash=wrong) == REFUSED
            answer = await api.http.get(path, params={"after": seq, "hash": wrong})
            assert refusal(answer) == (400, "invalid")
    beyond = await api.http.get(path, params={"after": len(log) + 1, "hash": WRONG})
    assert refusal(beyond) == (400, "invalid")
    assert await outcomes(api, table.id, after=0, hash=WRONG) == RESUMED


@pytest.mark.shared_stack
async def test_an_event_source_reconnects_although_its_url_has_an_older_hash(api):
    table = await api.game()
    first, second, *_ = await table.log()
    for params, status in [
        ({"after": 1, "hash": first["hash"]}, 200),
        ({"hash": second["hash"]}, 200),
        ({"hash": first["hash"]}, 400),
    ]:
        path, headers = f"/v1/tables/{table.id}/stream", {"Last-Event-ID": "2"}
        async with api.http.stream("GET", path, params=params, headers=headers) as stream:
            assert stream.status_code == status


async def next_update(news):
    async with asyncio.timeout(30):
        while not isinstance(update := await anext(news), Update):
            pass
    return update


async def test_a_client_is_told_of_a_restore_that_lost_exactly_one_event(api, stack):
    ana = await api.guest()
    table = (await ana.open())["id"]
    (lost,) = (await ana.do(table, type="add_bot", bot="easy"))["events"]
    async with Client(stack.url) as client, aclosing(TableConnection(client, table).news()) as news:
        await next_update(news)
        await lose_events_from(stack, table, lost["seq"])
        await api.view_when(table, lambda view: view["closed_as"] == "restored")
        log = await api.log(table)
        assert log[-1]["seq"] == lost["seq"]

        assert await outcomes(api, table, after=lost["seq"]) == REFUSED
        assert await outcomes(api, table, after=lost["seq"], hash=lost["hash"]) == REFUSED
        assert await outcomes(api, table, after=lost["seq"], hash=log[-1]["hash"]) == RESUMED
        assert await outcomes(api, table, after=lost["seq"] - 1) == RESUMED

        again = await next_update(news)
        assert [event.hash for event in again.events] == [event["hash"] for event in log]
        with pytest.raises(Refusal, match="no event 3 with that `hash`"):
            await anext(TableConnection(client, table, after=3, after_hash=lost["hash"]).news())
