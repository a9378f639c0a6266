"""Any WebSocket, from accepting it to its hello, and how it closes."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from typing import Any

import msgspec
from litestar import WebSocket
from litestar.exceptions import WebSocketDisconnect

from tenthousand.game.commands import parse_id
from tenthousand.refusal import PASSING, Refusal
from tenthousand.store.database import StoreFailed
from tenthousand_gateway import limits
from tenthousand_gateway.limits.addresses import address_of
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.live.socket_session import refuse_hello
from tenthousand_gateway.metrics import CONNECTIONS
from tenthousand_gateway.problems import MAX_BODY_BYTES, problem_of, too_large

Socket = WebSocket[Any, Any, Any]
# What sending raises once the client has gone, depending on who noticed first.
_CLIENT_GONE = (WebSocketDisconnect, OSError, RuntimeError)

REJECTED_HELLO_TIMEOUT_S = 1

# WebSocket close codes.
_REFUSED_FOR_GOOD = 1008
_RESTARTING = 1012
_TRY_AGAIN = 1013


class SocketClient:
    def __init__(self, socket: Socket, live: Live) -> None:
        self.address = address_of(socket)
        self._socket = socket
        self._live = live
        self._rate_limit = live.rate_limits.for_one_socket()

    async def serve(self, session: Callable[[bytes], Awaitable[None]]) -> None:
        """Run the session with the client's hello. A refusal that it raises closes the socket."""
        await self._socket.accept()
        try:
            with await self._take_slot(), CONNECTIONS.labels("socket").track_inprogress():
                if (hello := await self._read_hello()) is not None:
                    await session(hello)
            code = _RESTARTING
        except (Refusal, StoreFailed) as error:
            problem = problem_of(error)
            await refuse_hello(self, problem, self._live)
            code = _TRY_AGAIN if problem.code in PASSING else _REFUSED_FOR_GOOD
        with suppress(*_CLIENT_GONE):
            await self._socket.close(code)

    async def read(self) -> bytes | None:
        """The client's next frame, or None once the client has gone."""
        with suppress(WebSocketDisconnect):
            message = await self._socket.receive()
            if message["type"] == "websocket.receive":
                text = message.get("text")
                return text.encode() if text is not None else message.get("bytes") or b""
        return None

    async def send(self, frame: msgspec.Struct) -> None:
        await self.write(msgspec.json.encode(frame))

    async def write(self, frame: bytes) -> None:
        with suppress(*_CLIENT_GONE):
            await self._socket.send(
                {"type": "websocket.send", "text": frame.decode(), "bytes": None}
            )

    def count_frame(self) -> None:
        """Refuse a client that sends too fast."""
        self._rate_limit.spend(self.address)
        self._live.queues.play.rate.spend(self.address)

    async def _take_slot(self) -> ExitStack:
        slot = ExitStack()
        try:
            slot.enter_context(self._live.followers.slot(self.address))
        except Refusal:
            # Wait for the hello first. A client that writes to a closed socket may never read why.
            with suppress(TimeoutError):
                async with asyncio.timeout(REJECTED_HELLO_TIMEOUT_S):
                    await self.read()
            raise
        return slot

    async def _read_hello(self) -> bytes | None:
        """None if the client left without one."""
        try:
            async with asyncio.timeout(limits.HELLO_TIMEOUT_S):
                return await self.read()
        except TimeoutError:
            detail = f"Say hello within {limits.HELLO_TIMEOUT_S} s of connecting."
            raise Refusal("invalid", detail) from None


def id_in(frame: bytes) -> str | None:
    if len(frame) > MAX_BODY_BYTES:
        raise Refusal.of(too_large())
    return parse_id(frame)


def no_id() -> Refusal:
    return Refusal("invalid", "A command on a socket needs an `id`.")
