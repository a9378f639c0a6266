"""One WebSocket for many tables.

Each table that the client names gets a channel, which has a task and a queue of the client's frames
about that table. So one table's frames take effect in order, and no table waits for another. To
follow a table, its channel is the transport of the same session that a table's own socket runs.
"""

import asyncio
import time
from collections import deque
from contextlib import ExitStack

import msgspec
from msgspec import Raw

from tenthousand.app.tables import checked_id
from tenthousand.game.frames import HeartbeatFrame, Hello, NoticeFrame, UpdateOf
from tenthousand.game.many_table_frames import Follow, SocketHello, Unfollow
from tenthousand.game.notice import NO_NOTICE
from tenthousand.refusal import Refusal, parse, unavailable
from tenthousand.runtime.logs import log_about
from tenthousand.runtime.tasks import BackgroundTasks, background, wait
from tenthousand.store.database import StoreFailed
from tenthousand_gateway import limits
from tenthousand_gateway.limits.concurrency_limit import RETRY_AFTER_MS
from tenthousand_gateway.live.fan_out import HEARTBEAT_S
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.live.socket_session import (
    SentCommand,
    ask_owner,
    refuse_hello,
    run_session,
    send_refusal,
)
from tenthousand_gateway.live.websocket import Socket, SocketClient, id_in, no_id
from tenthousand_gateway.problems import problem_of

# Beside the followed tables, this leaves room for those that get a command, or are being left.
MAX_CHANNELS = 2 * limits.MAX_TABLES_PER_SOCKET


class _Addressed(msgspec.Struct):
    table_id: str
    type: str = ""


_hello, _addressed, _follow = map(msgspec.json.Decoder, (SocketHello, _Addressed, Follow))


async def serve_many_tables(socket: Socket, live: Live) -> None:
    client = _Client(socket, live)
    await client.serve(_Connection(client, live).run)


class _Client(SocketClient):
    def __init__(self, socket: Socket, live: Live) -> None:
        super().__init__(socket, live)
        self.sent_at_s = 0.0
        # Without this, every table would add a frame to the buffer of a client that reads slowly.
        self._writing = asyncio.Lock()

    async def send(self, frame: msgspec.Struct, table: str | None = None) -> None:
        fields = msgspec.json.encode(frame).removesuffix(b"}")
        await self.write(b'%b,"table_id":%b}' % (fields, msgspec.json.encode(table)))

    async def write(self, frame: bytes) -> None:
        async with self._writing:
            self.sent_at_s = time.monotonic()
            await super().write(frame)

    async def read(self) -> bytes | None:
        """A client that does not read its answers is not read either, so no queue can grow."""
        async with self._writing:
            pass
        return await super().read()


class _Channel:
    def __init__(self, client: _Client, table: str) -> None:
        self.table = table
        self.queue: deque[Follow | Unfollow | SentCommand] = deque()
        self.wanted: Follow | None = None  # the latest `follow`, unless it was ended or refused
        self.was_left = False  # whether the client itself ended the latest session
        self.loading = ExitStack()  # holds a place among the socket's loads until the first frame
        self._client = client
        self._queued = asyncio.Event()

    def put(self, request: Follow | Unfollow | SentCommand) -> None:
        self.queue.append(request)
        self._queued.set()
        if not isinstance(request, SentCommand):
            self.wanted = request if isinstance(request, Follow) else None

    async def receive(self) -> SentCommand | None:
        """A `follow` or an `unfollow` ends the session, and stays in the queue."""
        if not self.queue:
            self._queued.clear()
            await self._queued.wait()
        if not isinstance(command := self.queue[0], SentCommand):
            self.was_left = True
            return None
        self.queue.popleft()
        return command

    async def send(self, frame: msgspec.Struct) -> None:
        if not isinstance(frame, NoticeFrame):  # the socket sends that once, for all its tables
            await self._client.send(frame, self.table)
            self.loading.close()


class _Connection:
    def __init__(self, client: _Client, live: Live) -> None:
        self._client = client
        self._address = client.address
        self._live = live
        self._token: str | None = None
        self._guest: str | None = None
        self._channels: dict[str, _Channel] = {}
        self._loads = asyncio.Semaphore(limits.MAX_LOADS_PER_SOCKET)
        self._tasks = BackgroundTasks()
        self._ended = asyncio.Event()
        self._notice = NO_NOTICE

    async def run(self, hello: bytes) -> None:
        live, self._token = self._live, parse(_hello, hello).token
        live.rate_limits.reads.spend(self._address)
        with (live.queues.play if self._token else live.queues.reads).slot(self._address):
            self._guest = await live.access.optional_guest(self._token)
            running = await live.guest_news.running_tables(self._guest)
        with live.fan_out.watch_closing(self._ended, is_player=self._guest is not None):
            await self._send_notice()
            await self._client.send(HeartbeatFrame(0))
            loops = [self._read_frames(), self._send_notices(), self._send_heartbeats()]
            if self._guest is not None:
                loops.append(self._send_guest_news(self._guest, running))
            try:
                async with background(*loops):
                    await self._ended.wait()
            finally:
                await self._tasks.finish()

    # From the client

    async def _read_frames(self) -> None:
        while (frame := await self._client.read()) is not None:
            frame_id, table, is_counted = None, None, True
            try:
                try:
                    frame_id = id_in(frame)
                    addressed = parse(_addressed, frame)
                    table = addressed.table_id
                    # No limit may refuse an `unfollow`, and its `follow` has been counted.
                    is_counted = not (addressed.type == "unfollow" and self._is_followed(table))
                finally:
                    if is_counted:  # a frame that cannot be read counts too
                        self._client.count_frame()
                self._queue(checked_id(table), addressed.type, frame_id, frame)
            except Refusal as refusal:
                sender = self._client if table is None else _Channel(self._client, table)
                await send_refusal(sender, refusal.problem, frame_id)
            await asyncio.sleep(0)  # nothing above need wait, so a flood would block the event loop
        self._ended.set()

    def _is_followed(self, table: str) -> bool:
        return table in self._channels and self._channels[table].wanted is not None

    def _queue(self, table: str, kind: str, frame_id: str | None, frame: bytes) -> None:
        if kind == "unfollow":
            if self._is_followed(table):
                self._channels[table].put(Unfollow(table))
            return
        channel = self._channels.get(table) or _Channel(self._client, table)
        is_new = table not in self._channels
        is_full = is_new and len(self._channels) >= MAX_CHANNELS
        if is_full or len(channel.queue) >= limits.MAX_QUEUED_PER_TABLE:
            detail = "Too many frames on this socket wait for an answer. Try again in a moment."
            raise Refusal("rate_limited", detail, retry_after_ms=RETRY_AFTER_MS)
        if kind == "follow":
            self._check_room_for(channel)
            channel.put(parse(_follow, frame))
        elif frame_id is None:
            raise no_id()
        else:
            channel.put(SentCommand(frame_id, frame, self._live.queues.play.slots.slot))
        if is_new:
            self._channels[table] = channel
            self._tasks.start(self._serve(channel))

    def _check_room_for(self, channel: _Channel) -> None:
        others = sum(1 for each in self._channels.values() if each.wanted and each is not channel)
        if others >= limits.MAX_TABLES_PER_SOCKET:
            detail = f"A socket follows at most {others} tables. Unfollow one, or open another."
            raise Refusal("too_large", detail)

    # One table

    async def _serve(self, channel: _Channel) -> None:
        log_about(table=channel.table)
        try:
            while channel.queue and not self._ended.is_set():
                match channel.queue.popleft():
                    case Follow() as follow:
                        await self._follow(channel, follow)
                    case SentCommand() as command:
                        await self._answer_unfollowed(channel, command)
        except Exception:
            self._ended.set()  # or the client would wait for this table's frames for ever
            raise
        if not channel.queue:
            del self._channels[channel.table]

    async def _follow(self, channel: _Channel, follow: Follow) -> None:
        hello = Hello("hello", self._token, follow.after, follow.hash)
        channel.was_left = False
        try:
            with self._live.follows.slot(self._address), channel.loading:
                await self._loads.acquire()
                channel.loading.callback(self._loads.release)
                await run_session(
                    channel,
                    hello,
                    self._address,
                    channel.table,
                    self._live,
                    answering=follow.id,
                    is_present=follow.present,
                )
            if not (channel.was_left or self._ended.is_set()):
                raise unavailable()  # the gateway ended the session, and the client did not
        except (Refusal, StoreFailed) as error:
            if channel.wanted is follow:
                channel.wanted = None
            await refuse_hello(channel, problem_of(error), self._live, follow.id)

    async def _answer_unfollowed(self, channel: _Channel, command: SentCommand) -> None:
        """The answer has the command's own events, as it has over HTTP."""
        live, table = self._live, channel.table
        try:
            with command.slot(self._address):
                await live.access.check_table(table, self._token)
            update = await ask_owner(command, table, self._guest, self._address, live)
            events = await live.tables.events_of(update)
        except (Refusal, StoreFailed) as error:
            await send_refusal(channel, problem_of(error), command.id)
        else:
            await channel.send(UpdateOf(list(map(Raw, events)), Raw(update.view), command.id))

    # The whole socket

    async def _send_guest_news(self, guest: str, running: list[str]) -> None:
        await self._live.guest_news.send(guest, running, self._address, self._client.write)
        self._ended.set()  # the guest was erased, which the client's next hello tells it

    async def _send_notices(self) -> None:
        changed = asyncio.Event()
        with self._live.notices.watch(changed):
            while True:
                changed.clear()
                await self._send_notice()
                await changed.wait()

    async def _send_notice(self) -> None:
        if (notice := self._live.notices.current) != self._notice:
            self._notice = notice
            await self._client.send(NoticeFrame(notice.message, notice.closed))

    async def _send_heartbeats(self) -> None:
        client = self._client
        while not await wait(self._ended, client.sent_at_s + HEARTBEAT_S - time.monotonic()):
            if time.monotonic() >= client.sent_at_s + HEARTBEAT_S:
                await client.send(HeartbeatFrame(0))
