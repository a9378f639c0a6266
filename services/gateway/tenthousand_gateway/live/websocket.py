"""A table's WebSocket, from accepting it to its hello, and how it closes."""

import asyncio
from contextlib import ExitStack, suppress
from typing import Any

import msgspec
from litestar import WebSocket
from litestar.exceptions import WebSocketDisconnect

from tenthousand.game.frames import Hello
from tenthousand.refusal import PASSING, Refusal, parse
from tenthousand.store.database import StoreFailed
from tenthousand_gateway import limits
from tenthousand_gateway.limits.addresses import address_of
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.live.socket_session import refuse_hello, run_session
from tenthousand_gateway.metrics import CONNECTIONS
from tenthousand_gateway.problems import problem_of

Socket = WebSocket[Any, Any, Any]
# What sending raises once the client has gone, depending on who noticed first.
_CLIENT_GONE = (WebSocketDisconnect, OSError, RuntimeError)

REJECTED_HELLO_TIMEOUT_S = 1

# WebSocket close codes.
_REFUSED_FOR_GOOD = 1008
_RESTARTING = 1012
_TRY_AGAIN = 1013

_hello = msgspec.json.Decoder(Hello)


class _SocketTransport:
    def __init__(self, socket: Socket) -> None:
        self._socket = socket

    async def receive(self) -> bytes | None:
        with suppress(WebSocketDisconnect):
            message = await self._socket.receive()
            if message["type"] == "websocket.receive":
                text = message.get("text")
                return text.encode() if text is not None else message.get("bytes") or b""
        return None

    async def send(self, frame: msgspec.Struct) -> None:
        text = msgspec.json.encode(frame).decode()
        with suppress(*_CLIENT_GONE):
            await self._socket.send({"type": "websocket.send", "text": text, "bytes": None})


async def serve_socket(socket: Socket, table: str, live: Live) -> None:
    address, transport = address_of(socket), _SocketTransport(socket)
    await socket.accept()
    try:
        with (
            await _take_slot(transport, address, live),
            CONNECTIONS.labels("socket").track_inprogress(),
        ):
            if hello := await _read_hello(transport):
                await run_session(transport, hello, address, table, live)
        code = _RESTARTING
    except (Refusal, StoreFailed) as error:
        problem = problem_of(error)
        await refuse_hello(transport, problem, live)
        code = _TRY_AGAIN if problem.code in PASSING else _REFUSED_FOR_GOOD
    with suppress(*_CLIENT_GONE):
        await socket.close(code)


async def _take_slot(transport: _SocketTransport, address: str, live: Live) -> ExitStack:
    slot = ExitStack()
    try:
        slot.enter_context(live.followers.slot(address))
    except Refusal:
        # Wait for the hello first. A client that writes to a closed socket may never read why.
        with suppress(TimeoutError):
            async with asyncio.timeout(REJECTED_HELLO_TIMEOUT_S):
                await transport.receive()
        raise
    return slot


async def _read_hello(transport: _SocketTransport) -> Hello | None:
    """None if the client left without one."""
    try:
        async with asyncio.timeout(limits.HELLO_TIMEOUT_S):
            frame = await transport.receive()
    except TimeoutError:
        detail = f"Say hello within {limits.HELLO_TIMEOUT_S} s of connecting."
        raise Refusal("invalid", detail) from None
    return None if frame is None else parse(_hello, frame)
