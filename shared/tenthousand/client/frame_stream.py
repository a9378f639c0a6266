"""A table's frames as server-sent events, with commands by POST, where WebSockets are blocked."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import Any
from urllib.parse import quote

import httpx
import msgspec

from tenthousand.game.commands import parse_id
from tenthousand.game.frames import RefusedFrame, UpdateOf
from tenthousand.refusal import Problem

MAX_QUEUED = 16
ANSWER_TIMEOUT_S = 11
# The stream's own frame. The frames after it follow a new hello.
RENEWED = b'{"type":"renewed"}'

_tls_context = cache(httpx.create_ssl_context)  # loading the certificates is slow


class _Position(msgspec.Struct):
    seq: int
    hash: str | None = None


class _Frame(msgspec.Struct):
    events: list[_Position] = []
    table: msgspec.Raw = msgspec.Raw()


class _Accepted(msgspec.Struct):
    table: _Position


class FrameStream:
    """It is read and written like a socket that has said hello."""

    def __init__(self, http: httpx.AsyncClient, after: int, after_hash: str | None) -> None:
        self._http = http
        self._position = _Position(after, after_hash)
        self._view = msgspec.Raw()
        self._advanced = asyncio.Condition()
        self._frames: asyncio.Queue[bytes | None] = asyncio.Queue(MAX_QUEUED)
        self._commands: asyncio.Queue[bytes] = asyncio.Queue()

    @classmethod
    @asynccontextmanager
    async def open(
        cls, table_url: str, token: str | None, after: int, after_hash: str | None, *, direct: bool
    ) -> AsyncIterator["FrameStream"]:
        async with httpx.AsyncClient(
            base_url=table_url,
            headers={"Authorization": f"Bearer {quote(token)}"} if token else {},
            timeout=ANSWER_TIMEOUT_S,
            verify=_tls_context(),
            trust_env=not direct,
        ) as http:
            stream = cls(http, after, after_hash)
            # A task group would cancel whoever reads the generator that holds this block open.
            tasks = [asyncio.create_task(stream._run(job)) for job in (stream._read, stream._post)]
            try:
                yield stream
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)

    async def recv(self) -> bytes:
        if (frame := await self._frames.get()) is None:
            raise ConnectionResetError("the stream has ended")
        return frame

    async def send(self, frame: bytes) -> None:
        self._commands.put_nowait(frame)

    async def _run(self, job: Callable[[], Coroutine[Any, Any, None]]) -> None:
        with suppress(httpx.HTTPError, msgspec.DecodeError):  # a proxy's own page is an outage
            await job()
        await self._frames.put(None)

    async def _read(self) -> None:
        while await self._read_one_response():
            await self._frames.put(RENEWED)

    async def _read_one_response(self) -> bool:
        """True if the gateway asks for the stream to be renewed."""
        position, renews = self._position, False
        query = {"after": str(position.seq)} | ({"hash": position.hash} if position.hash else {})
        async with self._http.stream("GET", "/frames", params=query) as response:
            if response.is_success:
                async for line in _lines(response):
                    renews = renews or line == b": renew"
                    if line.startswith(b"data: "):
                        await self._pass_on(line.removeprefix(b"data: "))
            # An older gateway lacks the route. An unknown table is refused in a frame.
            elif response.status_code != httpx.codes.NOT_FOUND:
                await self._refuse(response, None)
        return renews

    async def _pass_on(self, raw: bytes) -> None:
        frame = msgspec.json.decode(raw, type=_Frame)
        async with self._advanced:
            await self._frames.put(raw)
            self._position = frame.events[-1] if frame.events else self._position
            self._view = frame.table or self._view
            self._advanced.notify_all()

    async def _post(self) -> None:
        """One at a time, so that commands take effect in order."""
        while True:
            body = await self._commands.get()
            response = await self._http.post("/commands", content=body)
            if response.is_success:
                accepted = msgspec.json.decode(response.content, type=_Accepted)
                await self._answer(parse_id(body), accepted.table.seq)
            else:
                await self._refuse(response, parse_id(body))

    async def _answer(self, command: str | None, seq: int) -> None:
        """Events come only from the stream, so the answer waits until that has caught up."""
        async with self._advanced:
            await self._advanced.wait_for(lambda: self._view and self._position.seq >= seq)
            await self._frames.put(msgspec.json.encode(UpdateOf([], self._view, command)))

    async def _refuse(self, response: httpx.Response, command: str | None) -> None:
        problem = msgspec.json.decode(await response.aread(), type=Problem)
        await self._frames.put(msgspec.json.encode(RefusedFrame.of(problem, command)))


async def _lines(response: httpx.Response) -> AsyncIterator[bytes]:
    """httpx's own lines also end at U+2028 and U+0085, which JSON's strings may hold."""
    rest = b""
    async for chunk in response.aiter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            yield line
