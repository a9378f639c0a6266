"""A table's events as server-sent events."""

import time
from contextlib import suppress

from litestar.types import ASGIApp, Receive, Scope, Send

from tenthousand.runtime.tasks import background
from tenthousand.store.database import StoreFailed
from tenthousand_gateway.live.follower import HEARTBEAT_S, Follower
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.metrics import CONNECTIONS

_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-store"),
    (b"x-accel-buffering", b"no"),  # or nginx holds events back
]


def event_stream(live: Live, table: str, after: int, address: str) -> ASGIApp:
    """Plain ASGI, so that an unknown table is refused before the response starts."""

    async def respond(_: Scope, receive: Receive, send: Send) -> None:
        with (
            live.followers.slot(address),
            CONNECTIONS.labels("stream").track_inprogress(),
        ):
            async with live.feeds.follow(table) as follower:
                await _begin(follower, after, send)
                async with background(_close_on_hang_up(receive, follower)):
                    await _relay(follower, send)
                await send({"type": "http.response.body", "body": b"", "more_body": False})

    return respond


async def _begin(follower: Follower, after: int, send: Send) -> None:
    missed = await follower.begin(after)
    await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
    await _write(send, b"retry: 1000\n\n" + _messages(missed, follower.seq))


async def _relay(follower: Follower, send: Send) -> None:
    comment_at_s = time.monotonic() + HEARTBEAT_S
    while not follower.closed:
        if update := await follower.next_update(comment_at_s - time.monotonic()):
            with suppress(StoreFailed):  # the sweep offers these events again
                if events := await follower.advance(update):
                    await _write(send, _messages(events, follower.seq))
        if time.monotonic() >= comment_at_s:
            await _write(send, b": heartbeat\n\n")
            comment_at_s = time.monotonic() + HEARTBEAT_S


async def _close_on_hang_up(receive: Receive, follower: Follower) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    follower.close()


def _messages(events: list[bytes], last_seq: int) -> bytes:
    numbered = enumerate(events, start=last_seq - len(events) + 1)
    return b"".join(b"id: %d\ndata: %b\n\n" % message for message in numbered)


async def _write(send: Send, chunk: bytes) -> None:
    await send({"type": "http.response.body", "body": chunk, "more_body": True})
