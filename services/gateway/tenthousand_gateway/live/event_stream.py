"""A table's events as server-sent events."""

import time
from contextlib import suppress

from litestar import get
from litestar.params import FromPath
from litestar.types import ASGIApp, Receive, Scope, Send

from tenthousand.game.events import Event
from tenthousand.runtime.tasks import background
from tenthousand.store.database import StoreFailed
from tenthousand_gateway.backend import Given
from tenthousand_gateway.inputs import HttpRequest, seq_from
from tenthousand_gateway.limits.addresses import address_of
from tenthousand_gateway.live.follower import HEARTBEAT_S, Follower
from tenthousand_gateway.metrics import CONNECTIONS
from tenthousand_gateway.specs.operation import AFTER, Operation, parameter

_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-store"),
    (b"x-accel-buffering", b"no"),  # or nginx holds events back
]


@get(
    "/v1/tables/{table:str}/stream",
    opt=Operation(
        "Follow a table's events",
        "Server-sent events, each with one event as `data` and its `seq` as `id`: once, in order "
        f"and with no gap. A comment comes every {HEARTBEAT_S} s.",
        query=AFTER,
        headers={"Last-Event-ID": parameter(int, "Overrides `after`.", minimum=0)},
        gives=(Event,),
        media_type="text/event-stream",
    ).opt,
)
async def stream_events(request: HttpRequest, table: FromPath[str], backend: Given) -> ASGIApp:
    if resumed := request.headers.get("last-event-id"):
        after = seq_from(resumed, "Last-Event-ID")
    else:
        after = seq_from(request.query_params.get("after"), "after")

    # Plain ASGI, so that an unknown table is refused before the answer starts.
    async def respond(_: Scope, receive: Receive, send: Send) -> None:
        with (
            backend.followers.slot(address_of(request)),
            CONNECTIONS.labels("stream").track_inprogress(),
        ):
            async with backend.feeds.follow(table) as follower:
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
