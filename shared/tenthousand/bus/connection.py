"""Connecting to NATS, and staying connected."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress
from typing import Any

from nats.aio.client import Client
from nats.errors import Error as NatsError

from tenthousand.bus import subjects
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.logs import log
from tenthousand.runtime.metrics import NATS_ERRORS
from tenthousand.runtime.settings import Settings
from tenthousand.runtime.tasks import background

CONNECT_TIMEOUT_S = 10
FLUSH_TIMEOUT_S = 1
PING_TIMEOUT_S = 0.5


class ConnectionMonitor:
    """Gives one connection its options, logs its errors, and notices when it ends for good."""

    def __init__(self, service: str, *, revocable: bool = False) -> None:
        """If NATS refuses the password, a service keeps trying, and a `revocable` user gives up."""
        self._revocable = revocable
        self._service = service
        self._closed = asyncio.Event()
        self._last_error = ""

    def options(self) -> dict[str, Any]:
        # By default nats-py gives up after 60 tries, and takes minutes to notice a dead server.
        return {
            "name": f"tenk-{self._service}",
            "inbox_prefix": f"_INBOX_tenk.{self._service}",
            "max_reconnect_attempts": -1,
            "reconnect_time_wait": 0.25,
            "ping_interval": 2,
            "max_outstanding_pings": 3,
            "error_cb": self._on_error,
            "reconnected_cb": self._on_reconnected,
            "closed_cb": self._on_closed,
        }

    async def establish(
        self, connecting: Awaitable[object], within_s: float = CONNECT_TIMEOUT_S
    ) -> None:
        try:
            async with asyncio.timeout(within_s):
                await connecting
        except (TimeoutError, NatsError, ValueError) as error:
            cause = self._last_error or str(error) or "it does not answer"
            raise Fault(f"Cannot connect to NATS at TENK_NATS_URL: {cause}") from None

    async def watch(self) -> None:
        await self._closed.wait()
        if self._refused:
            raise Fault("NATS refuses the password in TENK_NATS_URL. It may have been revoked.")
        raise Fault("NATS closed the connection for good.")

    async def _on_error(self, error: Exception) -> None:
        NATS_ERRORS.inc()
        text = str(error) or type(error).__name__
        if text != self._last_error:
            log.warning("nats_error", error=text)
        self._last_error = text
        if self._revocable and self._refused:
            self._closed.set()

    @property
    def _refused(self) -> bool:
        return "authorization" in self._last_error.lower()

    async def _on_reconnected(self) -> None:
        self._last_error = ""
        log.info("nats_reconnected")

    async def _on_closed(self) -> None:
        self._closed.set()


@asynccontextmanager
async def connect(
    settings: Settings,
    service: str,
    *,
    connect_s: float = CONNECT_TIMEOUT_S,
    revocable: bool = False,
) -> AsyncIterator[Client]:
    monitor, nats = ConnectionMonitor(service, revocable=revocable), Client()
    await monitor.establish(nats.connect(settings.nats_servers(), **monitor.options()), connect_s)
    try:
        async with background(monitor.watch()):
            yield nats
    finally:
        await disconnect(nats)


async def disconnect(nats: Client) -> None:
    """Send what is buffered if the server is there, and never wait long for one that is not."""
    if nats.is_connected:
        with suppress(NatsError, OSError):
            await nats.flush(FLUSH_TIMEOUT_S)
    with suppress(NatsError, OSError, RuntimeError):
        await nats.close()


async def is_ready(nats: Client, service: str) -> bool:
    """Whether any process of this service answers a ping."""
    try:
        await nats.request(subjects.ping(service), timeout=PING_TIMEOUT_S)
    except NatsError:
        return False
    return True


async def publish_or_drop(
    nats: Client, subject: str, payload: bytes = b"", *, reply: str = ""
) -> None:
    """For a message that may be lost. While NATS is away it is dropped, and not buffered."""
    if nats.is_connected:
        with suppress(NatsError):
            await nats.publish(subject, payload, reply)
