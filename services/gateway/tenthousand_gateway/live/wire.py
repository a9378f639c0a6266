"""A WebSocket's own end of its connection, which `protocols` hands to the route.

ASGI would take a task switch and five calls to send each frame, and a move sends one to everybody.
"""

import asyncio
from typing import Any, Protocol, cast

from litestar.connection import ASGIConnection

EXTENSION = "tenk.wire"


class Wire(Protocol):
    writable: asyncio.Event  # clear while the client is behind with its reading

    def write_text(self, text: bytes) -> None:
        """It is dropped if the client has gone, which the next `receive_frame` tells."""

    async def receive_frame(self) -> bytes:
        """Raises `WebSocketDisconnect`."""


def take_wire(socket: ASGIConnection[Any, Any, Any, Any]) -> Wire:
    """It can be taken once. Left in the scope, it would make a cycle."""
    return cast(Wire, (socket.scope["extensions"] or {}).pop(EXTENSION)["wire"])
