"""One outside bot's WebSocket, bridged to the bot's subjects on NATS.

The gateway subscribes as a bot on NATS would, and passes each answer on unread, except for its
`id`. So the table judges every move in the same way, however the bot is connected. The bot never
names a subject: its `id` only picks one of the requests that this socket was sent.
"""

import asyncio
import itertools
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from typing import NamedTuple

import msgspec
from msgspec import Raw, Struct
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.errors import Error as NatsError

from tenthousand.bus import subjects
from tenthousand.bus.bot_frames import BotFallbackFrame, BotHeartbeatFrame, BotHello, RequestOf
from tenthousand.bus.bots import ANSWER_MS
from tenthousand.bus.connection import publish_or_drop
from tenthousand.bus.online_bots import ANNOUNCE_INTERVAL_S, announce
from tenthousand.game.commands import parse_id
from tenthousand.refusal import Refusal, parse
from tenthousand.runtime.tasks import background, every
from tenthousand_gateway import limits
from tenthousand_gateway.limits.wrong_tokens import WrongTokens
from tenthousand_gateway.live.fan_out import HEARTBEAT_S
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.live.socket_session import send_refusal
from tenthousand_gateway.live.websocket import Socket, SocketClient

SUBSCRIBE_TIMEOUT_S = 2


class _Request(Struct):
    table: Raw


class _Awaited(NamedTuple):
    reply_subject: str
    expires_s: float


_hello, _request, _fallback = map(msgspec.json.Decoder, (BotHello, _Request, BotFallbackFrame))


async def serve_bot_socket(socket: Socket, live: Live, wrong_tokens: WrongTokens) -> None:
    client, sockets = SocketClient(socket, live), live.bot_sockets

    async def session(hello: bytes) -> None:
        token, address, ended = parse(_hello, hello).token, client.address, asyncio.Event()
        live.rate_limits.reads.spend(address)
        with sockets.watch_token(token, ended), live.fan_out.watch_closing(ended, is_player=True):
            with live.queues.play.slot(address), wrong_tokens.counting(address, token):
                name = await sockets.tokens.identify(token)
            with sockets.slots.slot(address):
                await _Bridge(client, sockets.nats, name).run(ended)

    await client.serve(session)


class _Bridge:
    def __init__(self, client: SocketClient, nats: Client, name: str) -> None:
        self._client = client
        self._nats = nats
        self._name = name
        self._ids = map(str, itertools.count(1))
        self._awaited: OrderedDict[str, _Awaited] = OrderedDict()  # the oldest first
        self._unsent: asyncio.Queue[Struct] = asyncio.Queue(limits.MAX_BOT_REQUESTS)

    async def run(self, ended: asyncio.Event) -> None:
        """Return when the bot leaves, or when `ended` is set."""
        announcing = partial(announce, self._nats, self._name)
        async with self._subscribed():
            loops = (every(ANNOUNCE_INTERVAL_S, announcing), self._send_frames())
            async with background(*loops, self._read_answers(ended)):
                await ended.wait()

    @asynccontextmanager
    async def _subscribed(self) -> AsyncIterator[None]:
        nats, name = self._nats, self._name
        handlers: list[tuple[str, str, Callable[[Msg], Awaitable[None]]]] = [
            (subjects.bot_refused(name), "", self._on_refused),
            (subjects.bot(name), name, self._on_request),
        ]
        async with AsyncExitStack() as subscriptions:
            try:
                for subject, queue, handler in handlers:
                    subscription = await nats.subscribe(subject, queue, handler)
                    subscriptions.push_async_callback(_unsubscribe, subscription)
                for _ in range(2):  # the first ping can overtake the subscriptions
                    if not nats.is_connected:  # `flush` would return at once
                        raise NatsError
                    await nats.flush(SUBSCRIBE_TIMEOUT_S)
            except (NatsError, OSError):
                raise Refusal("unavailable", "The service cannot take a bot just now.") from None
            yield

    # To the bot. What does not fit is dropped, and the table's repeat may reach another copy.

    async def _on_request(self, message: Msg) -> None:
        self._forget_expired()
        # A stream reader can make JetStream deliver here, with an acknowledgement's subject.
        is_from_a_table = message.reply.startswith("_INBOX")
        if is_from_a_table and len(self._awaited) < limits.MAX_BOT_REQUESTS:
            with suppress(ValueError, RecursionError, asyncio.QueueFull):
                request = RequestOf(next(self._ids), _request.decode(message.data.decode()).table)
                self._unsent.put_nowait(request)
                expires_s = time.monotonic() + ANSWER_MS / 1000
                self._awaited[request.id] = _Awaited(message.reply, expires_s)

    async def _on_refused(self, message: Msg) -> None:
        with suppress(ValueError, RecursionError, asyncio.QueueFull):
            self._unsent.put_nowait(_fallback.decode(message.data))

    async def _send_frames(self) -> None:
        frame: Struct = BotHeartbeatFrame(self._name)
        while True:
            await self._client.send(frame)
            frame = BotHeartbeatFrame(self._name)
            with suppress(TimeoutError):
                async with asyncio.timeout(HEARTBEAT_S):
                    frame = await self._unsent.get()

    # From the bot

    async def _read_answers(self, ended: asyncio.Event) -> None:
        while (frame := await self._client.read()) is not None:
            frame_id, awaited = None, None
            try:
                try:
                    self._forget_expired()
                    frame_id = parse_id(frame)
                    awaited = self._awaited.pop(frame_id or "", None)
                finally:
                    if awaited is None:  # tables set the rate of answers, so only the rest count
                        self._client.count_frame()
                if awaited is None:
                    raise _not_awaited(frame_id)
                await publish_or_drop(self._nats, awaited.reply_subject, frame)
            except Refusal as refusal:
                await send_refusal(self._client, refusal.problem, frame_id)
            await asyncio.sleep(0)  # nothing above need wait, so a flood would block the event loop
        ended.set()

    def _forget_expired(self) -> None:
        now_s = time.monotonic()
        while self._awaited and next(iter(self._awaited.values())).expires_s <= now_s:
            self._awaited.popitem(last=False)


def _not_awaited(frame_id: str | None) -> Refusal:
    if frame_id is None:
        return Refusal("invalid", "An answer needs its request's `id`.")
    detail = f"No request has this `id`. Each takes one answer, within {ANSWER_MS / 1000:g} s."
    return Refusal("not_found", detail)


async def _unsubscribe(subscription: Subscription) -> None:
    with suppress(NatsError):
        await subscription.unsubscribe()
