"""Connecting to NATS, and staying connected."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from nats.aio.client import Client
from nats.errors import Error as NatsError
from nats.errors import UnexpectedEOF

from tenthousand.bus import quorum, subjects
from tenthousand.bus.login import Login, explain_failure, is_refusal, read_logins
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.logs import log
from tenthousand.runtime.metrics import NATS_ERRORS
from tenthousand.runtime.settings import Settings
from tenthousand.runtime.tasks import background, every, stopping

CONNECT_TIMEOUT_S = 10
FLUSH_TIMEOUT_S = 1
PING_TIMEOUT_S = 0.5

_DROPPED = (ConnectionResetError, BrokenPipeError, UnexpectedEOF)

# The way that nats-py starts TLS makes asyncio log this harmless warning at every close.
logging.getLogger("asyncio").addFilter(lambda line: "true from eof_received()" not in str(line.msg))


class _Refused(Exception):
    """Ends a trial connection, which nats-py would otherwise keep trying."""


class ConnectionMonitor:
    """Gives one connection its options, logs its errors, and notices when it ends for good."""

    def __init__(self, service: str, *, revocable: bool = False) -> None:
        """If NATS refuses the password, nats-py keeps trying, but a `revocable` user gives up."""
        self._revocable = revocable
        self._service = service
        self._closed = asyncio.Event()
        self._last_error = ""
        self._explain: Callable[[str], str] = lambda cause: ""
        self._establishing = False
        self._last_exception: Exception | None = None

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

    async def choose_login(self, settings: Settings, within_s: float = CONNECT_TIMEOUT_S) -> Login:
        """If the URL's login can be read in two ways, a trial connection decides."""
        login, *others = read_logins(settings)
        self._explain = partial(explain_failure, settings)
        if not others:
            return login

        async def on_error(error: Exception) -> None:
            if is_refusal(str(error)):
                raise _Refused
            await self._on_error(error)

        trial, options = Client(), self.options()
        options.update(error_cb=on_error, closed_cb=None)
        try:
            await self.establish(trial.connect(**login.options(), **options), within_s)
        except _Refused:
            return others[0]
        finally:
            await disconnect(trial)
        return login

    async def establish(
        self, connecting: Awaitable[object], within_s: float = CONNECT_TIMEOUT_S
    ) -> None:
        self._establishing = True
        try:
            async with asyncio.timeout(within_s):
                await connecting
        except (TimeoutError, NatsError, ValueError) as error:
            cause = self._last_error or str(error) or "it does not answer"
            message = f"Cannot connect to NATS at TENK_NATS_URL: {cause.rstrip('.')}."
            raise Fault(f"{message} {self._explain(cause)}".strip()) from None
        finally:
            self._establishing = False

    async def watch(self, nats: Client, login: Login) -> None:
        check = partial(quorum.leave_isolated_server, nats, login)
        # A revocable user may not ask JetStream anything.
        loops = [] if self._revocable else [every(quorum.CHECK_INTERVAL_S, check)]
        async with background(*loops):
            await self._closed.wait()
        if self._refused:
            message = "NATS refuses the login for TENK_NATS_URL. It may have been revoked."
            raise Fault(f"{message} {self._explain(self._last_error)}".strip())
        last = f" The last error was: {self._last_error}" if self._last_error else ""
        raise Fault(f"NATS closed the connection for good.{last}")

    async def _on_error(self, error: Exception) -> None:
        NATS_ERRORS.inc()
        text = str(error) or type(error).__name__
        # A server that refuses a login closes at once, so on some tries its reason never arrives.
        hides_the_cause = self._establishing and self._last_error and isinstance(error, _DROPPED)
        if text != self._last_error and not hides_the_cause:
            log.warning("nats_error", error=text)
            self._last_error = text
        if self._revocable and self._refused:
            self._closed.set()
        if self._establishing:
            # Python 3.11's `wait_for` loses a cancellation that comes just as a handshake fails.
            if stopping():
                raise asyncio.CancelledError
        elif (task := asyncio.current_task()) is not None:
            task.remove_done_callback(self._on_task_done)
            task.add_done_callback(self._on_task_done)
            self._last_exception = error

    def _on_task_done(self, task: asyncio.Task[Any]) -> None:
        """FastStream raises some errors, such as a refusal, and so ends the reconnecting task."""
        if not task.cancelled() and task.exception() is self._last_exception:
            self._closed.set()

    @property
    def _refused(self) -> bool:
        return is_refusal(self._last_error)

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
    login = await monitor.choose_login(settings, connect_s)
    await monitor.establish(nats.connect(**login.options(), **monitor.options()), connect_s)
    try:
        async with background(monitor.watch(nats, login)):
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
