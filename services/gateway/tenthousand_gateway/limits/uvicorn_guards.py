"""The limits that uvicorn has no hook for: on connections, slow requests, pings and fragments.

This is the only module that uses uvicorn's internals, and the reason for the upper bound on its
version. A socket's whole frames, in and out, do not pass through this code.
"""

import asyncio
import time
from functools import partial
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame

from tenthousand.refusal import Problem
from tenthousand.runtime.settings import Settings
from tenthousand_gateway import limits
from tenthousand_gateway.limits.admission import table_in
from tenthousand_gateway.limits.connections import Connections
from tenthousand_gateway.problems import MAX_BODY_BYTES, raw_response


def server_options(settings: Settings, connections: Connections) -> dict[str, Any]:
    return {
        "http": partial(_Http, connections),
        "ws": partial(_WebSocket, connections),
        "ws_per_message_deflate": False,
        # A frame a little too large gets a refusal. One far too large ends the connection unread.
        "ws_max_size": 4 * MAX_BODY_BYTES,
        "proxy_headers": bool(settings.trusted_proxies),
        "forwarded_allow_ips": [str(network) for network in settings.trusted_proxies],
    }


class _Http(H11Protocol):
    def __init__(self, connections: Connections, **options: Any) -> None:
        super().__init__(**options)
        self._connections = connections
        self._waiting_since_s = time.monotonic()
        self._refusal: Problem | None = None
        self._refusal_sent = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._refusal = self._connections.open(
            transport, self.client[0] if self.client else "", self
        )

    def connection_lost(self, exc: Exception | None) -> None:
        self._connections.close(self.transport)
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._refusal is None:
            super().data_received(data)
        elif not self._refusal_sent:
            self._refusal_sent = True
            self.transport.write(raw_response(self._refusal))
            # Closing with the request half read would reset the connection, and lose the refusal.
            self.transport.write_eof()

    def on_response_complete(self) -> None:
        self._waiting_since_s = time.monotonic()
        super().on_response_complete()

    def table(self) -> str | None:
        return table_in(self.scope)

    def close_if_late(self, now_s: float) -> None:
        arriving = self.conn.their_state in (h11.IDLE, h11.SEND_BODY)
        if not arriving or now_s - self._waiting_since_s <= limits.REQUEST_TIMEOUT_S:
            return
        in_headers = self.conn.our_state is h11.IDLE and self.conn.trailing_data[0]
        if in_headers or self.conn.our_state is h11.SEND_RESPONSE:
            late = Problem("invalid", f"A request must arrive within {limits.REQUEST_TIMEOUT_S} s.")
            self.transport.write(raw_response(late, 408))
        self.transport.close()


class _WebSocket(WebSocketsSansIOProtocol):
    def __init__(self, connections: Connections, **options: Any) -> None:
        super().__init__(**options)
        self._connections = connections

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._connections.upgrade(self.transport, self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._connections.close(self.transport)
        super().connection_lost(exc)

    def shutdown(self) -> None:
        # A closing client may not have read our close frame. uvicorn would raise on a second one.
        if self.transport.is_closing():
            self.transport.abort()
        else:
            super().shutdown()

    def handle_ping(self) -> None:
        if self.writable.is_set():
            super().handle_ping()
        else:  # pongs would pile up for a client that pings and never reads
            self.conn.data_to_send()

    def handle_cont(self, event: Frame) -> None:
        if event.data or event.fin:  # empty fragments would pile up below any limit on size
            super().handle_cont(event)

    def table(self) -> str | None:
        return table_in(getattr(self, "scope", None))

    def close_if_late(self, now_s: float) -> None:
        """Nothing to do: the route times the hello, and uvicorn's pings find a lost client."""
