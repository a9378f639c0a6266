"""Follow one table through any number of reconnections, over a WebSocket where one works."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import Self

import msgspec

from tenthousand.client.backoff import Backoff
from tenthousand.client.frame_stream import RENEWED, FrameStream
from tenthousand.client.news import Disconnected, News, Present
from tenthousand.client.news import Update as Update  # programs may import it from here
from tenthousand.client.notice_watch import NoticeWatch
from tenthousand.client.requests import Client
from tenthousand.client.sending import pause_s, table_path
from tenthousand.client.table_state import Frame, TableState
from tenthousand.client.websocket import CONNECTION_LOST, SILENCE_S, Socket, open_socket
from tenthousand.game.commands import Command
from tenthousand.game.frames import Hello
from tenthousand.game.notice import Notice
from tenthousand.refusal import PASSING, Problem, Refusal


class TableConnection:
    """A table's news from the event past `after`, as the client's guest. Use it with `async with`.

    It connects, reconnects and sends only while `news` is being read. `after_hash` is the hash of
    the event `after`. With it, `news` is refused if the log no longer has that event.

    `on_notice` is called once the operators' notice is known, and when it changes. A notice is
    not `News`, because a released program may expect only the kinds of news that it knows.
    """

    def __init__(
        self,
        client: Client,
        table: str,
        *,
        after: int = 0,
        after_hash: str | None = None,
        on_notice: Callable[[Notice], None] | None = None,
    ) -> None:
        self._state = TableState(table)
        self._state.start_from(after, after_hash)
        self._url = client.url + table_path(table)
        self._token = client.guest.token if client.guest else None
        self._is_local = client.is_local
        self._backoff = Backoff()
        self._notices = NoticeWatch(on_notice)
        self._transport: Socket | FrameStream | None = None
        self._news: AsyncGenerator[News] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._news is not None:
            await self._news.aclose()

    @property
    def waiting(self) -> bool:
        """Whether a command has not been answered yet."""
        return bool(self._state.unanswered)

    async def send(self, command: Command) -> None:
        """Returns at once. The command is sent again until an `Update` or `Problem` answers it."""
        await self._write(self._state.add_command(command))

    def news(self) -> AsyncGenerator[News]:
        """Never ends, but raises `Refusal` if the table or the token is refused.

        A second loop over it goes on from where the first stopped, or was cancelled.
        """
        self._news = self._news or self._follow()
        return self._news

    async def _follow(self) -> AsyncGenerator[News]:
        try:
            while True:
                for open_transport in (self._open_socket, self._open_stream):
                    was_heard = False
                    with suppress(*CONNECTION_LOST):
                        async with open_transport() as transport:
                            await self._use(transport)
                            while True:
                                async with asyncio.timeout(SILENCE_S):
                                    frame = await transport.recv()
                                was_heard = True
                                if (news := await self._read(frame)) is not None:
                                    yield news
                    self._transport = None
                    if was_heard:
                        break
                yield Disconnected()
                await asyncio.sleep(self._backoff.next_s())
        finally:
            self._news = self._transport = None

    def _open_socket(self) -> AbstractAsyncContextManager[Socket]:
        hello = Hello("hello", self._token, self._state.after, self._state.after_hash)
        return open_socket(f"{self._url}/socket", hello, direct=self._is_local)

    def _open_stream(self) -> AbstractAsyncContextManager[FrameStream]:
        state = self._state
        return FrameStream.open(
            self._url, self._token, state.after or 0, state.after_hash, direct=self._is_local
        )

    async def _use(self, transport: Socket | FrameStream) -> None:
        self._transport = transport
        self._notices.expect()
        for frame in list(self._state.unanswered.values()):
            await self._write(frame)

    async def _read(self, raw: bytes) -> News | None:
        frame, unanswered = msgspec.json.decode(raw, type=Frame), self._state.unanswered
        if frame.type == "update" and frame.table is not None:
            unanswered.pop(frame.command, None)
            self._backoff.reset()
            return self._state.advance(frame.events, frame.table)
        if raw == RENEWED:
            self._notices.expect()
        if frame.type == "notice":
            self._notices.read(raw)
        if frame.type == "presence":
            self._notices.stop_expecting()
            return Present(frame.seats, frame.claim_host_from)
        if frame.type != "refused":
            return None
        problem = msgspec.json.decode(raw, type=Problem)
        if problem.code in PASSING:
            await asyncio.sleep(pause_s(problem.retry_after_ms))
            if frame.command in unanswered:
                await self._write(unanswered[frame.command])
            return None
        if frame.command is not None:
            unanswered.pop(frame.command, None)
            return problem
        if self._state.rewind_if_restored(problem):
            raise ConnectionResetError("the server was restored, and has a different log")
        raise Refusal.of(problem)

    async def _write(self, frame: bytes) -> None:
        if self._transport is not None:
            with suppress(*CONNECTION_LOST):  # `news` reconnects and resends it
                await self._transport.send(frame)
