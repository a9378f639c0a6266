"""Notice a subscription that has silently stopped, and start it again.

NATS can drop a subscription while the connection stays up, and a handler can hang. So the watchdog
sends a probe through the server to each subscription that has been quiet.
"""

import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Protocol

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.errors import Error as NatsError

from tenthousand.bus import subjects
from tenthousand.bus.connection import publish_or_drop
from tenthousand.runtime.logs import log

CHECK_INTERVAL_S = 2
# How many probes each further quiet check sends. In a queue group, most go to other workers.
_PROBES = (1, 8, 64)
_PROBE_HEADERS = {"Tenk-Probe": "1"}

Handler = Callable[[Msg], Awaitable[None]]


class Subscriber(Protocol):
    async def start(self) -> None: ...
    async def stop(self) -> None: ...


class Watchdog:
    """It watches a process's subscriptions, and the inbox that `nats.request` uses."""

    def __init__(self, nats: Client) -> None:
        self._nats = nats
        self._subscribers: dict[str, Subscriber] = {}
        # Checks are counted in place of seconds, since seconds also pass while a process is frozen.
        self._quiet_checks: dict[str, int] = {}
        self._echo_subject = subjects.echo(secrets.token_hex(8))
        self._unanswered_echoes = 0

    def watch(self, subject: str, subscriber: Subscriber) -> None:
        """Watch a running subscriber, which must pass each of its messages to `is_probe`."""
        self._subscribers[subject], self._quiet_checks[subject] = subscriber, 0

    async def subscribe(self, subject: str, handler: Handler) -> None:
        """Start and watch a plain nats-py subscription."""

        async def on_message(message: Msg) -> None:
            if not self.is_probe(message):
                try:
                    await handler(message)
                except Exception:
                    log.exception("handler_failed", subject=subject)

        subscriber = _PlainSubscriber(self._nats, subject, on_message)
        await subscriber.start()
        self.watch(subject, subscriber)

    def is_probe(self, message: Msg) -> bool:
        """Note that the message's subscription works, and say whether to skip its handler."""
        self._quiet_checks[message.subject] = 0
        return message.headers == _PROBE_HEADERS

    def silent(self) -> list[str]:
        inbox = ["its inbox"] if self._unanswered_echoes > len(_PROBES) else []
        return [subject for subject in self._subscribers if self._is_silent(subject)] + inbox

    async def why_not_ready(self) -> str | None:
        if not self._nats.is_connected:
            return "It cannot reach NATS."
        return f"It hears nothing on {', '.join(silent)}." if (silent := self.silent()) else None

    async def check(self) -> None:
        """Call this every `CHECK_INTERVAL_S`."""
        if not self._nats.is_connected:
            self._unanswered_echoes = 0
            self._quiet_checks = dict.fromkeys(self._quiet_checks, 0)
            return
        with suppress(NatsError):
            for subject in list(self._subscribers):
                await self._probe(subject)
            await self._check_inbox()

    def _is_silent(self, subject: str) -> bool:
        return self._quiet_checks[subject] > len(_PROBES) + 1

    async def _probe(self, subject: str) -> None:
        quiet_checks = self._quiet_checks[subject] = self._quiet_checks[subject] + 1
        if self._is_silent(subject):
            log.error("subscription_silent", subject=subject)
            await self._subscribers[subject].stop()
            await self._subscribers[subject].start()
        if quiet_checks > 1:
            for _ in range(_PROBES[min(quiet_checks - 2, len(_PROBES) - 1)]):
                await self._nats.publish(subject, headers=_PROBE_HEADERS)

    async def _check_inbox(self) -> None:
        if self._echo_subject not in self._subscribers:
            await self.subscribe(self._echo_subject, self._echo)
        self._unanswered_echoes += 1
        await self._nats.request(self._echo_subject, timeout=CHECK_INTERVAL_S)
        self._unanswered_echoes = 0

    async def _echo(self, message: Msg) -> None:
        await publish_or_drop(self._nats, message.reply)


class _PlainSubscriber:
    def __init__(self, nats: Client, subject: str, handler: Handler) -> None:
        self._nats = nats
        self._subject = subject
        self._handler = handler
        self._subscription: Subscription | None = None

    async def start(self) -> None:
        self._subscription = await self._nats.subscribe(self._subject, cb=self._handler)

    async def stop(self) -> None:
        subscription, self._subscription = self._subscription, None
        if subscription is not None:
            await subscription.unsubscribe()
