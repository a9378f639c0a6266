"""A socket's frames as server-sent events, for a client whose network blocks WebSockets.

A socket's pings find a client that has vanished, but a stream could be written to for many minutes,
and its guest would seem to be present. So a stream ends early, and a live client renews it.
"""

import asyncio

import msgspec
from litestar.types import ASGIApp, Receive, Scope, Send

from tenthousand.game.frames import Hello
from tenthousand.refusal import Refusal
from tenthousand.store.database import StoreFailed
from tenthousand_gateway.live.event_stream import HEADERS
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.live.socket_session import refuse_hello, run_session
from tenthousand_gateway.metrics import CONNECTIONS
from tenthousand_gateway.problems import problem_of

RENEW_AFTER_S = 30
RENEW_WITHIN_S = 5  # the guest stays present for this long, so nobody sees a gap


class _StreamTransport:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive = receive
        self._send = send
        self._ended = False

    async def receive(self) -> None:
        try:
            async with asyncio.timeout(RENEW_AFTER_S):
                while (await self._receive())["type"] != "http.disconnect":
                    pass
        except TimeoutError:
            await self.write(b": renew\n\n", is_last=True)
            await asyncio.sleep(RENEW_WITHIN_S)

    async def send(self, frame: msgspec.Struct) -> None:
        await self.write(b"data: %b\n\n" % msgspec.json.encode(frame))

    async def write(self, chunk: bytes, *, is_last: bool = False) -> None:
        if not self._ended:
            self._ended = is_last
            await self._send(
                {"type": "http.response.body", "body": chunk, "more_body": not is_last}
            )


def frame_stream(live: Live, table: str, hello: Hello, address: str) -> ASGIApp:
    async def respond(_: Scope, receive: Receive, send: Send) -> None:
        transport = _StreamTransport(receive, send)
        # Starting the response frees the request's slot. The session then chooses its own queue.
        await send({"type": "http.response.start", "status": 200, "headers": HEADERS})
        try:
            with live.followers.slot(address), CONNECTIONS.labels("stream").track_inprogress():
                await run_session(transport, hello, address, table, live)
        except (Refusal, StoreFailed) as error:
            await refuse_hello(transport, problem_of(error), live)
        await transport.write(b"", is_last=True)

    return respond
