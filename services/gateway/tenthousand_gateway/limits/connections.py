"""Every TCP connection to the gateway: how many there may be, and when one is closed."""

import resource
import socket
import time
from asyncio import Transport
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Protocol

from tenthousand.refusal import Problem, Refusal
from tenthousand.runtime.logs import log
from tenthousand.runtime.settings import Network
from tenthousand_gateway import limits
from tenthousand_gateway.limits.addresses import client_key
from tenthousand_gateway.limits.concurrency_limit import ConcurrencyLimit
from tenthousand_gateway.metrics import SLOW_CLIENTS

STALL_CHECK_S = 1
RESERVED_FILES = 100  # Postgres, NATS, the probes and the logs


class ConnectionHandler(Protocol):
    """The protocol object that serves a connection: HTTP, or WebSocket after an upgrade."""

    def table(self) -> str | None: ...

    def close_if_late(self, now_s: float) -> None: ...


@dataclass(slots=True)
class _Connection:
    handler: ConnectionHandler
    slot: ExitStack
    unsent: int = 0
    read_at_s: float = field(default_factory=time.monotonic)


class Connections:
    def __init__(
        self, max_connections: int, proxies: Sequence[Network], *, by_address: bool
    ) -> None:
        self._proxies = proxies
        self._limit = ConcurrencyLimit(
            limits.CONNECTIONS._replace(total=max_connections), by_address=by_address
        )
        self._connections: dict[Transport, _Connection] = {}
        self._rejected: set[Transport] = set()

    def open(self, transport: Transport, host: str, handler: ConnectionHandler) -> Problem | None:
        """Track a new connection. Return the problem to send it, if it is over a limit."""
        connection = self._connections[transport] = _Connection(handler, ExitStack())
        # A proxy carries many clients, so only the total limits its connections.
        is_proxy = host and any(ip_address(host) in network for network in self._proxies)
        try:
            connection.slot.enter_context(
                self._limit.total_slot() if is_proxy else self._limit.slot(client_key(host))
            )
        except Refusal as refusal:
            self._rejected.add(transport)
            if len(self._rejected) > limits.MAX_REJECTED_CONNECTIONS:
                transport.abort()
            return refusal.problem
        # By default the kernel buffers megabytes for a client that has stopped reading.
        with suppress(OSError):
            tcp = transport.get_extra_info("socket")
            tcp.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, limits.SEND_BUFFER_BYTES)
        return None

    def upgrade(self, transport: Transport, handler: ConnectionHandler) -> None:
        self._connections[transport].handler = handler

    def close(self, transport: Transport) -> None:
        self._rejected.discard(transport)
        if connection := self._connections.pop(transport, None):
            connection.slot.close()

    async def close_stalled(self) -> None:
        """Close connections that neither read nor finish a request. Call every `STALL_CHECK_S`."""
        now_s = time.monotonic()
        for transport, connection in list(self._connections.items()):
            unsent = transport.get_write_buffer_size()
            if not connection.unsent or unsent < connection.unsent:
                connection.read_at_s = now_s
            connection.unsent = unsent
            if now_s - connection.read_at_s > limits.SLOW_READER_TIMEOUT_S:
                SLOW_CLIENTS.inc()
                log.info("slow_client_cut_off", table=connection.handler.table())
                transport.abort()  # close() would wait for the client to read
            elif not transport.is_closing():
                connection.handler.close_if_late(now_s)


def raise_open_file_limit() -> int:
    """Raise the limit on open files, often only 1,024, and return how many connections fit."""
    spare = RESERVED_FILES + limits.MAX_REJECTED_CONNECTIONS
    wanted = limits.CONNECTIONS.total + spare
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed, possible = (wanted if n == resource.RLIM_INFINITY else n for n in (soft, hard))
    if allowed < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, possible), hard))
            allowed = min(wanted, possible)
    if allowed >= wanted:
        return limits.CONNECTIONS.total
    max_connections = max(allowed - spare, allowed // 2)
    log.warning("few_open_files", allowed=allowed, wanted=wanted, most_connections=max_connections)
    return max_connections
