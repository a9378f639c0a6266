"""A table's events as server-sent events."""

import asyncio
from contextlib import suppress

from litestar.types import ASGIApp, Receive, Scope, Send

from tenthousand.runtime.tasks import background
from tenthousand.store.database import StoreFailed
from tenthousand_gateway.live.fan_out import HEARTBEAT_S, Follower
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.metrics import CONNECTIONS

HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-store"),
    (b"x-accel-buffering", b"no"),  # without this, nginx holds events back
]


def event_stream(
    live: Live, table: str, after: int, event_hash: str | None, address: str
) -> ASGIApp:
    """Plain ASGI, so that an unknown table is refused before the response starts."""

    async def respond(_: Scope, receive: Receive, send: Send) -> None:
        with (
            live.followers.slot(address),
            CONNECTIONS.labels("stream").track_inprogress(),
            live.fan_out.follow(table) as follower,
        ):
            with live.reconnections.waiting(after):
                await _start(follower, after, event_hash, send)
            live.rate_limits.charge_for_events(address, follower.seq)
            async with background(_close_on_disconnect(receive, follower), _send_heartbeats(send)):
                while update := await follower.next_update():
                    with suppress(StoreFailed):  # the sweep offers these events again
                        if events := await follower.advance(update):
                            await _write(send, _messages(events, follower.seq))
            await send({"type": "http.response.body", "body": b"", "more_body": False})

    return respond


async def _start(follower: Follower, after: int, event_hash: str | None, send: Send) -> None:
    missed = await follower.start(after, event_hash)
    await send({"type": "http.response.start", "status": 200, "headers": HEADERS})
    await _write(send, b"retry: 1000\n\n" + _messages(missed, follower.seq))


async def _send_heartbeats(send: Send) -> None:
    while True:
        await asyncio.sleep(HEARTBEAT_S)
        await _write(send, b": heartbeat\n\n")


async def _close_on_disconnect(receive: Receive, follower: Follower) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    follower.close()


def _messages(events: list[bytes], last_seq: int) -> bytes:
    numbered = enumerate(events, start=last_seq - len(events) + 1)
    return b"".join(b"id: %d\ndata: %b\n\n" % message for message in numbered)


async def _write(send: Send, chunk: bytes) -> None:
    await send({"type": "http.response.body", "body": chunk, "more_body": True})
