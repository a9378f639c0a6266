"""FastStream, set up the same way for every service that uses it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import cached_property

from faststream import FastStream, StreamMessage
from faststream.nats import NatsBroker
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error as NatsError

from tenthousand.bus import subjects
from tenthousand.bus.connection import Link, disconnect, tell
from tenthousand.bus.listening import CHECK_S, Handler, Listener, Subscriber
from tenthousand.runtime.settings import Settings
from tenthousand.runtime.tasks import background, every

DRAIN_S = 2


class Broker:
    """Handlers get the raw message and reply by themselves.

    FastStream's own decoding, logging and replying would triple the cost of a message, and it
    would reply when a handler returns, which is before the commit.
    """

    def __init__(self, settings: Settings, service: str) -> None:
        self._link = Link(service)
        self._service = service
        self._broker = NatsBroker(
            settings.nats_servers(),
            logger=None,
            apply_types=False,
            serializer=None,
            decoder=_raw_message,
            graceful_timeout=1,
            **self._link.options(),
        )

    @property
    def nats(self) -> Client:
        return self._broker.connection

    @cached_property
    def listener(self) -> Listener:
        return Listener(self.nats)

    def subscriber(self, subject: str, handler: Handler, *, queue: str = "") -> Subscriber:
        """Declare a subscriber, to start when it is wanted. It can be stopped and reused."""

        def subscribe(hear: Handler) -> Subscriber:
            async def handle(message: Msg) -> None:
                await hear(message)

            subscriber = self._broker.subscriber(subject, queue=queue, no_reply=True)
            subscriber(handle)
            return subscriber

        return self.listener.watch(subject, handler, subscribe)

    async def answer_pings(self, ready: Callable[[], bool] = lambda: True) -> None:
        """From now on, say when asked that this service is ready, if it is."""

        async def pong(message: Msg) -> None:
            if ready() and not self.listener.silent():
                await tell(self.nats, message.reply)

        await self.subscriber(subjects.ping(self._service), pong).start()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        app = FastStream(self._broker, logger=None)
        await self._link.establish(app.start())
        nats = self.nats
        try:
            async with background(self._link.watch(), every(CHECK_S, self.listener.check)):
                yield
        finally:
            # FastStream drains, which fails or waits long if the server has gone.
            with suppress(NatsError, ExceptionGroup, TimeoutError):
                async with asyncio.timeout(DRAIN_S):
                    await app.stop()
            await disconnect(nats)


async def _raw_message(message: StreamMessage[Msg]) -> Msg:
    return message.raw_message
