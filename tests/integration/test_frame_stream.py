"""The socket's frames as server-sent events, and the Python client where sockets are blocked."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest

from tenthousand import client as tenk
from tenthousand_gateway import limits
from tenthousand_gateway.live import frame_stream
from tests.support.http_proxy import HttpProxy
from tests.support.players import QUICK, Socket, ok, refusal, sensible_move
from tests.support.waiting import WAIT_TIMEOUT_S, until


class _Lines:
    """Lets a `Socket` read a stream."""

    def __init__(self, response):
        self.lines = response.aiter_lines()

    async def recv(self):
        while not (line := await anext(self.lines)):
            pass
        return line.removeprefix("data: ")

    async def rest(self):
        async with asyncio.timeout(WAIT_TIMEOUT_S):
            return [line async for line in self.lines if line]


@asynccontextmanager
async def frames(api, table, token=None, **params):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    path = f"/v1/tables/{table}/frames"
    async with api.http.stream("GET", path, params=params, headers=headers) as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        yield Socket(_Lines(response))


@pytest.mark.shared_stack
async def test_a_stream_has_events_views_names_and_presence_as_a_socket_does(api):
    table = await api.game(rules=QUICK)
    ana, bo = table.guests
    async with api.socket(table.id, token=bo.token, after=2) as socket:
        async with frames(api, table.id, ana.token, after=2) as stream:
            for follower in (socket, stream):
                await follower.shows_present([0, 1])
            await bo.ask("PATCH", "/v1/guests/me", json={"name": "Bob"})
            await stream.receive_until(lambda view: view["seats"][1]["name"] == "Bob")
            await table.finish()
            for follower in (socket, stream):
                await follower.receive_until(lambda view: view["phase"] == "ended")
            assert stream.events == socket.events == (await table.log())[2:]
        await socket.shows_present([1])


@pytest.mark.shared_stack
async def test_a_stream_that_cannot_be_followed_says_why_and_ends(api):
    table = (await api.game()).id
    for asked, code in [
        ({"table": "nope"}, "not_found"),
        ({"table": table, "token": "nobody"}, "unauthenticated"),
        ({"table": table, "after": 999}, "invalid"),
        ({"table": table, "after": 2, "hash": "other"}, "invalid"),
    ]:
        async with frames(api, **asked) as stream:
            frame = await stream.receive()
            assert (frame["type"], frame["command"], frame["code"]) == ("refused", None, code)
            assert await stream.connection.rest() == []


async def test_a_sealed_tables_stream_is_its_players_alone(api):
    ana, bo = await api.guest(), await api.guest("Bo")

    async def has_todays_game():
        return (await api.http.get("/v1/daily")).is_success

    await until(has_todays_game)
    table = ok(await ana.post("/v1/daily/table"))["id"]
    path = f"/v1/tables/{table}/frames"
    assert (
        refusal(await api.http.get(path)) == refusal(await bo.ask("GET", path)) == (403, "sealed")
    )
    async with frames(api, table, ana.token) as stream:
        await stream.shows_present([0])


async def test_streams_share_the_limit_on_sockets(gateway_with):
    api = await gateway_with("tables", FOLLOWERS=limits.FOLLOWERS._replace(total=1))
    table = (await (await api.guest()).open())["id"]
    async with frames(api, table) as first:
        assert (await first.receive())["type"] == "update"
        async with frames(api, table) as second:
            assert (await second.receive())["code"] == "unavailable"


async def test_a_guest_who_does_not_renew_their_stream_is_no_longer_present(api, monkeypatch):
    monkeypatch.setattr(frame_stream, "RENEW_AFTER_S", 0.2)
    monkeypatch.setattr(frame_stream, "RENEW_WITHIN_S", 0.2)
    table = await api.game()
    async with api.socket(table.id) as watcher:
        await watcher.shows_present([])
        async with frames(api, table.id, table.guests[0].token) as vanished:
            await watcher.shows_present([0])
            await watcher.shows_present([])
            assert (await vanished.connection.rest())[-1] == ": renew"


class Listener:
    def __init__(self, connection):
        self.connection, self.heard = connection, []

    async def until(self, condition):
        async with asyncio.timeout(WAIT_TIMEOUT_S):
            async for news in self.connection.news():
                self.heard.append(news)
                if condition(news):
                    break
        return news

    async def ask(self, command):
        await self.connection.send(command)
        return await self.until(lambda _: not self.connection.waiting)

    def events(self):
        updates = [news for news in self.heard if isinstance(news, tenk.Update)]
        return [json.loads(line) for update in updates for line in update.lines]


async def test_the_python_client_plays_where_upgrade_is_stripped(stack, api, monkeypatch):
    monkeypatch.setattr(frame_stream, "RENEW_AFTER_S", 0.5)
    async with HttpProxy(stack.url, "strip") as proxy, tenk.Client(proxy.url) as client:
        await client.become_guest("Ana")
        table = (await client.open_table("solo", rules=QUICK, bot_pace_ms=0)).id
        async with tenk.TableConnection(client, table) as connection:
            listener = Listener(connection)
            await listener.until(lambda news: news == tenk.Present([0]))
            await listener.until(lambda _: proxy.count("/frames") >= 3)
            assert tenk.Disconnected() not in listener.heard

            proxy.cut_after = b'"add_bot"'
            assert len((await listener.ask(tenk.AddBot("easy"))).table.seats) == 2
            assert (await listener.ask(tenk.Ready())).code == "wrong_phase"
            await connection.send(tenk.Start())
            await listener.ask(tenk.Ready())

            while (view := await api.view(table))["phase"] != "ended":
                if view["turn"]["seat"] == 0:
                    move = sensible_move(view)
                    kind = tenk.Bank if move["type"] == "bank" else tenk.Roll
                    answer = await listener.ask(kind(move["decision"], tuple(move.get("keep", ()))))
                    assert len(listener.events()) == answer.table.seq > view["seq"]
            await listener.ask(tenk.Rematch())
            assert listener.events() == await api.log(table)

        async with tenk.TableConnection(client, "nope") as connection:
            with pytest.raises(tenk.Refusal) as refused:
                await Listener(connection).until(lambda _: False)
            assert refused.value.code == "not_found"


async def test_the_python_client_gives_up_a_handshake_that_gets_no_answer(stack, api):
    table = (await api.game()).id
    async with (
        HttpProxy(stack.url, "hang") as proxy,
        tenk.Client(proxy.url) as client,
        tenk.TableConnection(client, table) as connection,
    ):
        first = await Listener(connection).until(lambda _: True)
        assert first.table.id == table
        await until(lambda: not proxy.hanging)
