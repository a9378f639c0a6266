"""Every TCP connection to the gateway: how many there may be, and when one is cut."""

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
from tenthousand_gateway.addresses import counted_as
from tenthousand_gateway.headcount import Headcount
from tenthousand_gateway.metrics import SLOW_CLIENTS

PATROL_S = 1
OTHER_FILES = 100  # Postgres, NATS, the probes and the logs


class Speaker(Protocol):
    """What is spoken on a line: HTTP, and perhaps then WebSocket."""

    def table(self) -> str | None: ...

    def hang_up_if_late(self, now_s: float) -> None: ...


@dataclass(slots=True)
class _Line:
    speaker: Speaker
    place: ExitStack
    unsent: int = 0
    read_at_s: float = field(default_factory=time.monotonic)


class Lines:
    def __init__(self, most: int, proxies: Sequence[Network], *, by_address: bool) -> None:
        self._proxies = proxies
        self._count = Headcount(limits.CONNECTIONS._replace(in_all=most), by_address=by_address)
        self._lines: dict[Transport, _Line] = {}
        self._turned_away: set[Transport] = set()

    def open(self, transport: Transport, host: str, speaker: Speaker) -> Problem | None:
        """Why this line is not to be served, if it is not."""
        line = self._lines[transport] = _Line(speaker, ExitStack())
        # A proxy's lines carry everybody, and its clients are counted by their requests.
        is_proxy = host and any(ip_address(host) in network for network in self._proxies)
        try:
            line.place.enter_context(
                self._count.share_of_all() if is_proxy else self._count.place(counted_as(host))
            )
        except Refusal as refusal:
            self._turned_away.add(transport)
            if len(self._turned_away) > limits.MOST_TURNED_AWAY:
                transport.abort()
            return refusal.problem
        # Left alone, the kernel holds megabytes for a client that has stopped reading.
        with suppress(OSError):
            connection = transport.get_extra_info("socket")
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, limits.SEND_BUFFER_BYTES)
        return None

    def hand_over(self, transport: Transport, speaker: Speaker) -> None:
        self._lines[transport].speaker = speaker

    def close(self, transport: Transport) -> None:
        self._turned_away.discard(transport)
        if line := self._lines.pop(transport, None):
            line.place.close()

    async def patrol(self) -> None:
        """Call this every `PATROL_S`."""
        now_s = time.monotonic()
        for transport, line in list(self._lines.items()):
            unsent = transport.get_write_buffer_size()
            if not line.unsent or unsent < line.unsent:
                line.read_at_s = now_s
            line.unsent = unsent
            if now_s - line.read_at_s > limits.UNREAD_S:
                SLOW_CLIENTS.inc()
                log.info("slow_client_cut_off", table=line.speaker.table())
                transport.abort()  # closing would wait for it to read
            elif not transport.is_closing():
                line.speaker.hang_up_if_late(now_s)


def room_for_lines() -> int:
    """Raise the limit on open files, often only 1,024, and say how many lines then fit."""
    spare = OTHER_FILES + limits.MOST_TURNED_AWAY
    wanted = limits.CONNECTIONS.in_all + spare
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed, possible = (wanted if n == resource.RLIM_INFINITY else n for n in (soft, hard))
    if allowed < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, possible), hard))
            allowed = min(wanted, possible)
    if allowed >= wanted:
        return limits.CONNECTIONS.in_all
    most = max(allowed - spare, allowed // 2)
    log.warning("few_open_files", allowed=allowed, wanted=wanted, most_connections=most)
    return most
