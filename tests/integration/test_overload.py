"""Whatever clients do or fail to do, a gateway's use of resources stays bounded."""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode

from tenthousand.bus import subjects
from tenthousand.store.database import CONNECTIONS, open_database
from tenthousand_gateway import limits
from tests.support.guards import forwarded_for, metric, raw_connection, read_to_the_end
from tests.support.players import ok, refusal
from tests.support.waiting import until

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: here\r\nConnection: close\r\n\r\n"
HALF_A_BODY = b"POST /v1/guests HTTP/1.1\r\nHost: here\r\n%bContent-Length: 99\r\n\r\n{"


def upgrade(table):
    return (
        f"GET /v1/tables/{table}/socket HTTP/1.1\r\nHost: here\r\nConnection: Upgrade\r\n"
        "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
    ).encode()


async def send_frames(connection, *frames):
    loop, heard = asyncio.get_running_loop(), b""
    while not heard.endswith(b"\r\n\r\n"):
        heard += await loop.sock_recv(connection, 1)
    await loop.sock_sendall(connection, b"".join(frame.serialize(mask=True) for frame in frames))


def problem_in(answer):
    head, _, body = answer.partition(b"\r\n\r\n")
    return int(head.split()[1]), json.loads(body)["code"]


async def refused_hello(api, table, **hello):
    async with api.socket(table, **hello) as socket:
        code = (await socket.receive())["code"]
        with pytest.raises(ConnectionClosed):
            await socket.receive()
        return code, socket.connection.close_code


@pytest.fixture
def patient_database(monkeypatch):
    """Requests that wait for a lock go on waiting for as long as the test needs."""
    monkeypatch.setattr("tenthousand.store.database.TIMEOUT_S", 60)
    monkeypatch.setitem(open_database.__wrapped__.__kwdefaults__, "timeout_s", 60)


@asynccontextmanager
async def locked(stack, table):
    async with stack.sql.acquire() as holder, holder.transaction():
        await holder.execute(f"LOCK TABLE {table}")
        yield


async def test_past_its_limit_a_gateway_sheds_requests_and_keeps_its_heartbeat(
    gateway_with, idle_stack, patient_database
):
    most = 2 * CONNECTIONS
    api = await gateway_with(
        "tables", rate_limits="off", REQUESTS=limits.REQUESTS._replace(total=most)
    )
    ana = await api.guest()
    table = (await ana.open())["id"]
    async with api.socket(table, token=ana.token) as socket:
        await socket.receive()
        async with locked(idle_stack, "guests"):
            asked = [asyncio.create_task(ana.send(table, type="join")) for _ in range(most + 5)]
            await until(lambda: sum(task.done() for task in asked) == 5)
            shed = [task.result() for task in asked if task.done()]
            assert {refusal(answer) for answer in shed} == {(503, "unavailable")}
            assert (await socket.ask(type="join"))["type"] == "update"  # play goes on
            assert await refused_hello(api, table, token=ana.token) == ("unavailable", 1013)
            ok(await api.http.get("/healthz"))
            async with idle_stack.heartbeats() as heartbeats:
                await until(lambda: len(heartbeats) > 1)  # the first may have been on its way
        assert sum(answer.is_success for answer in await asyncio.gather(*asked)) == most


async def test_play_goes_on_while_every_read_is_stuck(gateway_with, idle_stack, patient_database):
    most = 2 * CONNECTIONS
    api = await gateway_with("tables", READS=limits.READS._replace(total=most))
    table = await api.game()
    async with locked(idle_stack, "codes"):
        asked = [asyncio.create_task(api.http.get("/v1/codes/K7QXM4")) for _ in range(most + 1)]
        (shed,), _ = await asyncio.wait(asked, return_when=asyncio.FIRST_COMPLETED)
        assert refusal(shed.result()) == (503, "unavailable")
        assert await refused_hello(api, table.id) == ("unavailable", 1013)

        ana = table.guests[0]
        await api.guest()
        await ana.do(table.id, type="join")
        ok(await ana.ask("GET", "/v1/matchmaking"))
        async with api.socket(table.id, token=ana.token, after=0) as socket:
            assert (await socket.receive())["events"]
        assert sum(task.done() for task in asked) == 1
    assert sum(answer.status_code == 404 for answer in await asyncio.gather(*asked)) == most


async def test_bodies_that_never_finish_block_only_their_own_address(gateway_with, idle_stack):
    api = await gateway_with(trusted_proxies="127.0.0.1", REQUESTS=limits.Capacity(2, 2, "these"))
    half = HALF_A_BODY % b"X-Forwarded-For: 192.0.2.1\r\n"

    async def status_for(address, expected):
        answer = await api.http.post(
            "/v1/guests", json={"name": "Ana"}, headers=forwarded_for(address)
        )
        return answer.status_code == expected

    async with raw_connection(idle_stack, half), raw_connection(idle_stack, half):
        await api.http.get("/healthz")
        await until(lambda: status_for("192.0.2.1", 429))
        assert await status_for("192.0.2.2", 201)
    await until(lambda: status_for("192.0.2.1", 201))


@pytest.mark.parametrize(
    ("capacity", "status", "code"),
    [({"per_address": 2}, 429, "rate_limited"), ({"total": 2}, 503, "unavailable")],
)
async def test_sockets_and_streams_are_counted_even_before_a_hello(
    gateway_with, idle_stack, capacity, status, code
):
    api = await gateway_with("tables", FOLLOWERS=limits.FOLLOWERS._replace(**capacity))
    table = (await (await api.guest()).open())["id"]
    path = f"/v1/tables/{table}/stream"

    def open_count():
        return [metric("tenk_connections", kind=kind) for kind in ("socket", "stream")]

    async with raw_connection(idle_stack, upgrade(table)), api.http.stream("GET", path):
        await until(lambda: open_count() == [1, 1])
        assert refusal(await api.http.get(path)) == (status, code)
        assert await refused_hello(api, table) == (code, 1013)
        await api.view(table)
    await until(lambda: open_count() == [0, 0])
    async with api.socket(table) as socket:
        assert (await socket.receive())["type"] == "update"


@pytest.mark.parametrize(
    ("capacity", "expected"),
    [({"per_address": 2}, (429, "rate_limited")), ({"total": 2}, (503, "unavailable"))],
)
async def test_connections_are_counted_even_if_they_send_nothing(
    gateway_with, idle_stack, capacity, expected
):
    await gateway_with(CONNECTIONS=limits.CONNECTIONS._replace(**capacity))

    async def health():
        async with raw_connection(idle_stack, HEALTH) as connection:
            return await read_to_the_end(connection)

    async def is_served():
        return b"alive" in await health()

    async with raw_connection(idle_stack), raw_connection(idle_stack, upgrade("any")):
        assert problem_in(await health()) == expected
    await until(is_served)


async def test_a_request_or_a_hello_that_never_arrives_is_ended(gateway_with, idle_stack):
    await gateway_with(REQUEST_TIMEOUT_S=0.2, HELLO_TIMEOUT_S=0.2)
    async with AsyncExitStack() as connections:
        silent, in_headers, in_body, no_hello = [
            await connections.enter_async_context(raw_connection(idle_stack, sent))
            for sent in (b"", HEALTH[:30], HALF_A_BODY % b"", upgrade("any"))
        ]
        assert await read_to_the_end(silent) == b""
        for connection in (in_headers, in_body):
            assert problem_in(await read_to_the_end(connection)) == (408, "invalid")
        heard = b""
        while b"Say hello within" not in heard:
            heard += (more := await asyncio.get_running_loop().sock_recv(no_hello, 4096))
            assert more


async def test_a_client_that_stops_reading_is_cut_off_and_resumes(gateway_with, idle_stack):
    api = await gateway_with(
        "tables", SLOW_READER_TIMEOUT_S=0.5, SEND_BUFFER_BYTES=1024, REQUEST_TIMEOUT_S=2
    )
    ana = await api.guest()
    table = (await ana.open())["id"]
    stream = f"GET /v1/tables/{table}/stream HTTP/1.1\r\nHost: here\r\n\r\n".encode()
    before = metric("tenk_slow_clients_total")
    async with (
        raw_connection(idle_stack, stream),
        raw_connection(idle_stack, upgrade(table)) as not_reading,
        api.socket(table, token=ana.token, after=0) as reading,
    ):
        await send_frames(not_reading, Frame(Opcode.TEXT, b'{"type": "hello"}'))
        for number in range(100):
            await reading.ask(type="set_rules", rules={"target": 2000 + 50 * number})
        await until(lambda: metric("tenk_slow_clients_total") == before + 2)
        await until(lambda: metric("tenk_connections", kind="stream") == 0)
        await until(lambda: metric("tenk_connections", kind="socket") == 1)
        assert (await reading.ask(type="join"))["type"] == "update"
    async with api.socket(table, after=5) as resumed:
        assert (await resumed.receive())["events"] == reading.events[5:]


async def test_pings_that_are_never_read_do_not_pile_up(gateway_with, idle_stack):
    await gateway_with()
    pings = [Frame(Opcode.PING, b"p" * 125)] * 30_000
    async with raw_connection(idle_stack, upgrade("any"), buffer_bytes=65536) as connection:
        await send_frames(connection, *pings, Frame(Opcode.CLOSE, b""))
        assert len(await read_to_the_end(connection)) < 125 * len(pings) / 2


async def test_a_gateway_stops_although_a_client_left_its_last_frames_unread(
    gateway_with, idle_stack
):
    await gateway_with(SEND_BUFFER_BYTES=1024)
    pings = [Frame(Opcode.PING, b"p" * 125)] * 300
    async with raw_connection(idle_stack, upgrade("any")) as connection:
        await until(lambda: metric("tenk_connections", kind="socket") == 1)
        await send_frames(connection, *pings, Frame(Opcode.CLOSE, b""))
        await until(lambda: metric("tenk_connections", kind="socket") == 0)
        await idle_stack.stop("gateway")


async def test_a_request_that_a_stopping_gateway_cannot_finish_gets_a_retryable_refusal(api, stack):
    table = await api.game()
    await stack.stop("tables")
    heard = await stack.nats.subscribe(subjects.ROUTE_LOOKUPS)
    sending = asyncio.create_task(table.guests[0].send(table.id, type="join"))
    await heard.next_msg(timeout=30)
    await stack.stop("gateway")
    assert refusal(await sending) == (503, "unavailable")
