"""A table's WebSocket, from accepting it to its hello, and how it closes."""

import asyncio
from contextlib import ExitStack, suppress
from typing import Any

import msgspec
from litestar import WebSocket, websocket
from litestar.connection.base import empty_receive, empty_send
from litestar.exceptions import WebSocketDisconnect
from litestar.params import FromPath

from tenthousand.game.frames import Hello
from tenthousand.refusal import PASSING, Refusal, parse
from tenthousand.store.database import StoreFailed
from tenthousand_gateway import limits
from tenthousand_gateway.limits.addresses import address_of
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.live.socket_session import Conversation, refuse
from tenthousand_gateway.live.wire import Wire, take_wire
from tenthousand_gateway.metrics import CONNECTIONS
from tenthousand_gateway.problems import problem_of
from tenthousand_gateway.routes.dependencies import Given

TURNING_AWAY_S = 1

_REFUSED_FOR_GOOD = 1008
_RESTARTING = 1012
_TRY_AGAIN = 1013

Socket = WebSocket[Any, Any, Any]


_hello = msgspec.json.Decoder(Hello)


@websocket("/v1/tables/{table:str}/socket")
async def table_socket(socket: Socket, table: FromPath[str], live: Given[Live]) -> None:
    wire, address = take_wire(socket), address_of(socket)
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            with (
                await _take_place(wire, address, live),
                CONNECTIONS.labels("socket").track_inprogress(),
            ):
                await _converse(wire, address, table, live)
            code = _RESTARTING
        except (Refusal, StoreFailed) as error:
            problem = problem_of(error)
            await refuse(wire, problem, None)
            code = _TRY_AGAIN if problem.code in PASSING else _REFUSED_FOR_GOOD
        with suppress(OSError, RuntimeError):  # the client may have gone first
            await socket.close(code)
    # Litestar's wrappers make a cycle, which would keep it all until a full collection.
    socket.receive, socket.send = empty_receive, empty_send


async def _take_place(wire: Wire, address: str, live: Live) -> ExitStack:
    place = ExitStack()
    try:
        place.enter_context(live.followers.slot(address))
    except Refusal:
        # A client whose hello meets a closed socket may never read why.
        with suppress(TimeoutError):
            async with asyncio.timeout(TURNING_AWAY_S):
                await wire.receive_frame()
        raise
    return place


async def _converse(wire: Wire, address: str, table: str, live: Live) -> None:
    hello = await _read_hello(wire)
    with live.requests.slot(address):
        guest = await live.access.optional_guest(hello.token)
        await live.access.check_table(table, hello.token)
    async with live.feeds.follow(table) as follower:
        await Conversation(wire, address, live, follower, guest).hold(hello.after)


async def _read_hello(wire: Wire) -> Hello:
    try:
        async with asyncio.timeout(limits.HELLO_TIMEOUT_S):
            return parse(_hello, await wire.receive_frame())
    except TimeoutError:
        raise Refusal(
            "invalid", f"Say hello within {limits.HELLO_TIMEOUT_S} s of connecting."
        ) from None
