"""Follow one table through any number of reconnections, over a WebSocket where one works."""

import asyncio
import random
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Self

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from tenthousand.client.frame_stream import RENEWED, FrameStream
from tenthousand.client.requests import Client, pause_s, table_path, with_id
from tenthousand.game.commands import LARGEST_COMMAND, Command, parse_id
from tenthousand.game.events import Event, decode_event
from tenthousand.game.identifiers import TABLE_ID
from tenthousand.game.notice import NO_NOTICE, Notice
from tenthousand.game.view import View
from tenthousand.refusal import PASSING, Problem, Refusal

SILENCE_S = 11  # two missed heartbeats
HANDSHAKE_TIMEOUT_S = 4
RECONNECT_S = 0.25
LONGEST_RECONNECT_S = 2


class Update(msgspec.Struct, frozen=True):
    lines: list[bytes]  # every new event, as it is in the log
    events: list[Event]  # those of a type that this release knows
    table: View


class Disconnected(msgspec.Struct, frozen=True):
    """The connection is being made again. An `Update` follows when it is back."""


class Present(msgspec.Struct, frozen=True):
    seats: list[int]  # those with a live connection
    claim_host_from: str | None = None  # in a lobby whose host has none


News = Update | Problem | Present | Disconnected


class _Hashed(msgspec.Struct):
    hash: str


class _Frame(msgspec.Struct):
    type: str
    command: str | None = None
    events: list[msgspec.Raw] = []
    table: View | None = None
    seats: list[int] = []
    claim_host_from: str | None = None


class _Socket:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket

    async def recv(self) -> bytes:
        return await self._socket.recv(decode=False)

    async def send(self, frame: bytes) -> None:
        await self._socket.send(frame, text=True)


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
        if not TABLE_ID.fullmatch(table):
            raise Refusal("not_found", f"There is no table with the id {table!r}.")
        self._url = client.url + table_path(table)
        self._token = client.guest.token if client.guest else None
        self._is_local = client.is_local
        self._seq, self._hash = after, after_hash
        self._has_followed = False
        self._reconnect_s = RECONNECT_S
        self._transport: _Socket | FrameStream | None = None
        self._unanswered: dict[str | None, Command] = {}
        self._news: AsyncGenerator[News] | None = None
        self._on_notice = on_notice
        self._notice: Notice | None = None
        self._awaits_notice = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._news is not None:
            await self._news.aclose()

    @property
    def waiting(self) -> bool:
        """Whether a command has not been answered yet."""
        return bool(self._unanswered)

    async def send(self, command: Command) -> None:
        """Returns at once. The command is sent again until an `Update` or `Problem` answers it."""
        command = with_id(command)
        # Check the id and the size here. The gateway's refusal of either would carry no id, so the
        # command would wait for ever.
        parse_id(frame := msgspec.json.encode(command))
        if len(frame) > LARGEST_COMMAND:
            raise Refusal("too_large", f"A command is at most {LARGEST_COMMAND} bytes.")
        self._unanswered[command.id] = command
        await self._write(command)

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
                    with suppress(OSError, WebSocketException):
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
                # Jitter stops all clients from reconnecting to a restarted gateway at once.
                await asyncio.sleep(self._reconnect_s * random.uniform(0.75, 1.25))
                self._reconnect_s = min(2 * self._reconnect_s, LONGEST_RECONNECT_S)
        finally:
            self._news = self._transport = None

    @asynccontextmanager
    async def _open_socket(self) -> AsyncIterator[_Socket]:
        async with connect(
            f"ws{self._url.removeprefix('http')}/socket",
            proxy=None if self._is_local else True,
            max_size=None,
            open_timeout=HANDSHAKE_TIMEOUT_S,
            close_timeout=1,
        ) as socket:
            hello = {"type": "hello", "token": self._token, "after": self._seq, "hash": self._hash}
            await socket.send(msgspec.json.encode(hello), text=True)
            yield _Socket(socket)

    def _open_stream(self) -> AbstractAsyncContextManager[FrameStream]:
        return FrameStream.open(
            self._url, self._token, self._seq, self._hash, direct=self._is_local
        )

    async def _use(self, transport: _Socket | FrameStream) -> None:
        self._transport, self._awaits_notice = transport, True
        for command in list(self._unanswered.values()):
            await self._write(command)

    async def _read(self, raw: bytes) -> News | None:
        frame = msgspec.json.decode(raw, type=_Frame)
        if frame.type == "update" and frame.table is not None:
            self._unanswered.pop(frame.command, None)
            self._seq, self._has_followed, self._reconnect_s = frame.table.seq, True, RECONNECT_S
            lines = [bytes(line) for line in frame.events]
            if lines:
                self._hash = msgspec.json.decode(lines[-1], type=_Hashed).hash
            return Update(lines, _known_events(lines), frame.table)
        if raw == RENEWED:
            self._awaits_notice = True
        if frame.type == "notice":
            self._set_notice(msgspec.json.decode(raw, type=Notice))
        if frame.type == "presence":
            if self._awaits_notice:  # after a hello, any notice comes before presence
                self._set_notice(NO_NOTICE)
            return Present(frame.seats, frame.claim_host_from)
        if frame.type != "refused":
            return None
        problem = msgspec.json.decode(raw, type=Problem)
        if problem.code in PASSING:
            await asyncio.sleep(pause_s(problem.retry_after_ms))
            if frame.command in self._unanswered:
                await self._write(self._unanswered[frame.command])
            return None
        if frame.command is None and problem.code == "invalid" and self._has_followed:
            self._seq, self._hash, self._has_followed = 0, None, False
            raise ConnectionResetError("the server was restored, and has a different log")
        if self._unanswered.pop(frame.command, None) is None and frame.command is None:
            raise Refusal.of(problem)
        return problem

    def _set_notice(self, notice: Notice) -> None:
        before, self._notice, self._awaits_notice = self._notice, notice, False
        if notice != before and self._on_notice is not None:
            self._on_notice(notice)

    async def _write(self, command: Command) -> None:
        if self._transport is not None:
            with suppress(OSError, WebSocketException):  # `news` reconnects and resends it
                await self._transport.send(msgspec.json.encode(command))


def _known_events(lines: list[bytes]) -> list[Event]:
    events = []
    for line in lines:
        with suppress(msgspec.ValidationError):
            events.append(decode_event(line))
    return events
