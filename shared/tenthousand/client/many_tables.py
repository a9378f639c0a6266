"""Follow many tables on one WebSocket, through any number of reconnections."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Self

import msgspec

from tenthousand.client.backoff import Backoff
from tenthousand.client.news import Connected, Disconnected, Seated, TableNews, YourTurn
from tenthousand.client.notice_watch import NoticeWatch
from tenthousand.client.requests import Client
from tenthousand.client.sending import pause_s
from tenthousand.client.table_channel import TableChannel
from tenthousand.client.table_state import Frame
from tenthousand.client.websocket import CONNECTION_LOST, SILENCE_S, Socket, open_socket
from tenthousand.game.commands import Command
from tenthousand.game.many_table_frames import SocketHello
from tenthousand.game.notice import Notice
from tenthousand.refusal import PASSING, Problem, Refusal

SocketNews = TableNews | Connected | Disconnected


class ManyTables:
    """News of many tables, and of the client's guest's seats and turns. Use it with `async with`.

    It connects, reconnects and sends only while `news` is being read, so `follow`, `unfollow` and
    `send` return at once. `on_notice` is as for a `TableConnection`.
    """

    def __init__(
        self, client: Client, *, on_notice: Callable[[Notice], None] | None = None
    ) -> None:
        self._url = f"{client.url}/v1/socket"
        self._hello = SocketHello("hello", client.guest.token if client.guest else None)
        self._is_local = client.is_local
        self._backoff = Backoff()
        self._notices = NoticeWatch(on_notice)
        self._channels: dict[str, TableChannel] = {}
        self._outgoing: asyncio.Queue[bytes] | None = None  # None until a hello is accepted
        self._news: AsyncGenerator[SocketNews] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._news is not None:
            await self._news.aclose()

    async def follow(
        self,
        table: str,
        *,
        after: int | None = 0,
        after_hash: str | None = None,
        present: bool = True,
    ) -> None:
        """Follow a table from the event past `after`, or from now if that is None.

        Following a table again starts it afresh. With `present` false, the guest does not count as
        connected to the table.
        """
        self._channel(table).follow(after, after_hash, present=present)

    async def unfollow(self, table: str) -> None:
        """No more of the table's events arrive, not even those that were on their way."""
        self._channel(table).unfollow()
        self._forget_if_idle(table)

    async def send(self, table: str, command: Command) -> None:
        """The command is sent until it is answered. A table's commands take effect in order."""
        self._channel(table).send(command)

    def waiting(self, table: str) -> bool:
        """Whether a command to this table has not been answered yet."""
        return table in self._channels and self._channels[table].is_waiting

    def news(self) -> AsyncGenerator[SocketNews]:
        """Never ends, but raises `Refusal` if the token is refused.

        A second loop over it goes on from where the first stopped, or was cancelled.
        """
        self._news = self._news or self._listen()
        return self._news

    async def _listen(self) -> AsyncGenerator[SocketNews]:
        try:
            while True:
                with suppress(*CONNECTION_LOST):
                    async with self._connect() as socket:
                        yield Connected()
                        while True:
                            if (news := self._read(*await self._receive(socket))) is not None:
                                yield news
                yield Disconnected()
                await asyncio.sleep(self._backoff.next_s())
        finally:
            self._news = None

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[Socket]:
        async with open_socket(self._url, self._hello, direct=self._is_local) as socket:
            self._notices.expect()
            while (await self._receive(socket))[0].type != "heartbeat":  # which accepts the hello
                pass
            self._notices.stop_expecting()
            self._backoff.reset()
            self._outgoing = asyncio.Queue()
            # A task group would cancel whoever reads the generator that holds this block open.
            writer = asyncio.create_task(_write_frames(self._outgoing, socket))
            try:
                for table, channel in list(self._channels.items()):
                    channel.restart()
                    self._forget_if_idle(table)
                yield socket
            finally:
                self._outgoing = None
                writer.cancel()
                await asyncio.wait([writer])

    async def _receive(self, socket: Socket) -> tuple[Frame, bytes]:
        """The next frame. One about the whole socket is also acted on."""
        async with asyncio.timeout(SILENCE_S):
            raw = await socket.recv()
        frame = msgspec.json.decode(raw, type=Frame)
        if frame.type == "notice":
            self._notices.read(raw)
        elif frame.type == "refused" and frame.table_id is None:
            problem = msgspec.json.decode(raw, type=Problem)
            if problem.code not in PASSING:
                raise Refusal.of(problem)
            await asyncio.sleep(pause_s(problem.retry_after_ms))
            raise ConnectionResetError("the gateway cannot serve this socket just now")
        return frame, raw

    def _read(self, frame: Frame, raw: bytes) -> TableNews | None:
        if (table := frame.table_id) is None:
            return None
        if frame.type == "seated":
            return TableNews(table, Seated())
        if frame.type == "your_turn":
            return TableNews(table, YourTurn())
        news = self._channel(table).read(frame, raw)
        self._forget_if_idle(table)
        return news

    def _channel(self, table: str) -> TableChannel:
        if table not in self._channels:
            self._channels[table] = TableChannel(table, self._write)
        return self._channels[table]

    def _forget_if_idle(self, table: str) -> None:
        if self._channels[table].is_idle:
            del self._channels[table]

    def _write(self, frame: bytes) -> None:
        if self._outgoing is not None:
            self._outgoing.put_nowait(frame)


async def _write_frames(frames: asyncio.Queue[bytes], socket: Socket) -> None:
    with suppress(*CONNECTION_LOST):  # the reader notices too, and reconnects
        while True:
            await socket.send(await frames.get())
