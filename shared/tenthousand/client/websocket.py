"""Open a WebSocket to a gateway, and say hello."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

SILENCE_S = 11  # two missed heartbeats
HANDSHAKE_TIMEOUT_S = 4
CONNECTION_LOST = (OSError, WebSocketException)  # a timeout is an `OSError`


class Socket:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket

    async def recv(self) -> bytes:
        return await self._socket.recv(decode=False)

    async def send(self, frame: bytes) -> None:
        await self._socket.send(frame, text=True)


@asynccontextmanager
async def open_socket(http_url: str, hello: object, *, direct: bool) -> AsyncIterator[Socket]:
    async with connect(
        f"ws{http_url.removeprefix('http')}",
        proxy=None if direct else True,
        max_size=None,
        open_timeout=HANDSHAKE_TIMEOUT_S,
        close_timeout=1,
    ) as connection:
        socket = Socket(connection)
        await socket.send(msgspec.json.encode(hello))
        yield socket
