"""Follow one table over its WebSocket, through any number of reconnections."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Literal, NamedTuple

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from tenthousand.client.gateway import Gateway, pause_s, with_id
from tenthousand.game.commands import Command
from tenthousand.game.events import Event, decode_event
from tenthousand.game.view import View
from tenthousand.refusal import PASSING, Problem, Refusal

SILENCE_S = 11  # two missed heartbeats
RECONNECT_S = 0.5


class Update(NamedTuple):
    lines: list[bytes]  # every new event, as it is in the log
    events: list[Event]  # those of a type that this release knows
    table: View


class Disconnected(NamedTuple):
    """The connection is being made again. An `Update` follows when it is back."""


class Present(NamedTuple):
    seats: list[int]  # those with a live connection


News = Update | Problem | Present | Disconnected


class _Frame(msgspec.Struct):
    type: str
    command: str | None = None
    events: list[msgspec.Raw] = []
    table: View | None = None
    seats: list[int] = []


class TableConnection:
    def __init__(self, gateway: Gateway, table: str, *, after: int = 0) -> None:
        self._url = f"ws{gateway.url.removeprefix('http')}/v1/tables/{table}/socket"
        self._token = gateway.guest.token if gateway.guest else None
        self._proxy: Literal[True] | None = None if gateway.is_local else True
        self._seq = self._first_seq = after
        self._socket: ClientConnection | None = None
        self._unanswered: dict[str | None, Command] = {}

    @property
    def waiting(self) -> bool:
        """Whether a command has not been answered yet."""
        return bool(self._unanswered)

    async def send(self, command: Command) -> None:
        """The command is sent again, under the same id, until it is accepted or refused."""
        command = with_id(command)
        self._unanswered[command.id] = command
        await self._write(command)

    async def news(self) -> AsyncGenerator[News]:
        """Never ends, unless the table or the token is refused."""
        while True:
            with suppress(OSError, WebSocketException):
                async with connect(
                    self._url, proxy=self._proxy, max_size=None, close_timeout=1
                ) as socket:
                    await self._greet(socket)
                    while True:
                        async with asyncio.timeout(SILENCE_S):
                            frame = await socket.recv(decode=False)
                        if (news := await self._read(frame)) is not None:
                            yield news
            self._socket = None
            yield Disconnected()
            await asyncio.sleep(RECONNECT_S)

    async def _greet(self, socket: ClientConnection) -> None:
        hello = {"type": "hello", "token": self._token, "after": self._seq}
        await socket.send(msgspec.json.encode(hello), text=True)
        self._socket = socket
        for command in list(self._unanswered.values()):
            await self._write(command)

    async def _read(self, raw: bytes) -> News | None:
        frame = msgspec.json.decode(raw, type=_Frame)
        if frame.type == "update" and frame.table is not None:
            self._unanswered.pop(frame.command, None)
            self._seq = frame.table.seq
            lines = [bytes(line) for line in frame.events]
            return Update(lines, _known_events(lines), frame.table)
        if frame.type == "presence":
            return Present(frame.seats)
        if frame.type != "refused":
            return None
        problem = msgspec.json.decode(raw, type=Problem)
        if problem.code in PASSING:
            await asyncio.sleep(pause_s(problem.retry_after_ms))
            if frame.command in self._unanswered:
                await self._write(self._unanswered[frame.command])
            return None
        if frame.command is None and problem.code == "invalid" and self._seq > self._first_seq:
            self._seq = 0
            raise ConnectionResetError("the server was restored, and has a shorter log")
        if self._unanswered.pop(frame.command, None) is None and frame.command is None:
            raise Refusal.of(problem)
        return problem

    async def _write(self, command: Command) -> None:
        if self._socket is not None:
            with suppress(OSError, WebSocketException):  # `news` notices, and sends it again
                await self._socket.send(msgspec.json.encode(command), text=True)


def _known_events(lines: list[bytes]) -> list[Event]:
    events = []
    for line in lines:
        with suppress(msgspec.ValidationError):
            events.append(decode_event(line))
    return events
