"""Notice a subscription that has stopped without a word, and start it again.

NATS can drop one while the connection stays up, and a handler can hang. So a subscription that has
been quiet is sent a probe through the server, on its own subject.
"""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Protocol

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.errors import Error as NatsError

from tenthousand.bus import subjects
from tenthousand.bus.connection import tell
from tenthousand.runtime.logs import log

CHECK_S = 2
# The probes of each quiet round. In a queue group, any one may go to another worker.
_PROBES = (1, 8, 64)
_PROBE = {"Tenk-Probe": "1"}

Handler = Callable[[Msg], Awaitable[None]]


class Subscriber(Protocol):
    async def start(self) -> None: ...
    async def stop(self) -> None: ...


class Watched:
    """A subscriber that can be stopped and started again."""

    def __init__(
        self, subject: str, handler: Handler, subscribe: Callable[[Handler], Subscriber]
    ) -> None:
        self.subject = subject
        self.wanted = False
        self.quiet_rounds = 0
        self._handler = handler
        self._changing = asyncio.Lock()
        self._subscriber = subscribe(self._hear)

    @property
    def silent(self) -> bool:
        return self.wanted and self.quiet_rounds > len(_PROBES) + 1

    async def start(self) -> None:
        async with self._changing:
            await self._subscriber.start()
            self.wanted, self.quiet_rounds = True, 0

    async def stop(self) -> None:
        self.wanted = False
        async with self._changing:
            await self._subscriber.stop()

    async def restart(self) -> None:
        async with self._changing:
            if self.wanted:
                await self._subscriber.stop()
                await self._subscriber.start()

    async def _hear(self, message: Msg) -> None:
        self.quiet_rounds = 0
        if message.headers != _PROBE:
            try:
                await self._handler(message)
            except Exception:  # FastStream would drop it without a word
                log.exception("handler_failed", subject=self.subject)


class Listener:
    """A process's lasting subscriptions, and the inbox in which its requests are answered."""

    def __init__(self, nats: Client) -> None:
        self._nats = nats
        self._watched: list[Watched] = []
        self._echo = self.watch(subjects.echo(secrets.token_hex(8)), self._answer)
        self._unanswered_rounds = 0

    def watch(
        self,
        subject: str,
        handler: Handler,
        subscribe: Callable[[Handler], Subscriber] | None = None,
    ) -> Watched:
        plain = partial(_Plain, self._nats, subject)
        self._watched.append(Watched(subject, handler, subscribe or plain))
        return self._watched[-1]

    def silent(self) -> list[str]:
        inbox = ["its inbox"] if self._unanswered_rounds > len(_PROBES) else []
        return [each.subject for each in self._watched if each.silent] + inbox

    async def trouble(self) -> str | None:
        if not self._nats.is_connected:
            return "It cannot reach NATS."
        return f"It hears nothing on {', '.join(silent)}." if (silent := self.silent()) else None

    async def check(self) -> None:
        """Call this every `CHECK_S`. Rounds are counted, since time also passes in a freeze."""
        if not self._nats.is_connected:
            self._unanswered_rounds = 0
            for each in self._watched:
                each.quiet_rounds = 0
            return
        with suppress(NatsError):
            for each in self._watched:
                if each.wanted:
                    await self._probe(each)
            await self._check_inbox()

    async def _probe(self, watched: Watched) -> None:
        watched.quiet_rounds += 1
        if watched.silent:
            log.error("subscription_silent", subject=watched.subject)
            await watched.restart()
        if watched.quiet_rounds > 1:
            for _ in range(_PROBES[min(watched.quiet_rounds - 2, len(_PROBES) - 1)]):
                await self._nats.publish(watched.subject, headers=_PROBE)

    async def _check_inbox(self) -> None:
        if not self._echo.wanted:
            await self._echo.start()
        self._unanswered_rounds += 1
        await self._nats.request(self._echo.subject, timeout=CHECK_S)
        self._unanswered_rounds = 0

    async def _answer(self, message: Msg) -> None:
        await tell(self._nats, message.reply)


class _Plain:
    """nats-py's own subscription, for a process that does not use FastStream."""

    def __init__(self, nats: Client, subject: str, handler: Handler) -> None:
        self._subscribe = partial(nats.subscribe, subject, cb=handler)
        self._subscription: Subscription | None = None

    async def start(self) -> None:
        self._subscription = await self._subscribe()

    async def stop(self) -> None:
        subscription, self._subscription = self._subscription, None
        if subscription is not None:
            await subscription.unsubscribe()
