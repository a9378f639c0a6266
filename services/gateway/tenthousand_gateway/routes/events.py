"""A table's events, as a log or as a stream."""

from typing import Any

from litestar import Router, get, websocket
from litestar.openapi import ResponseSpec
from litestar.types import ASGIApp

from tenthousand.app.tables import RevealedSeed, Tables
from tenthousand.game.events import Event
from tenthousand.game.frames import Frame, Hello
from tenthousand_gateway.limits.admission import AS_PLAY
from tenthousand_gateway.limits.rate_limits import RateLimits
from tenthousand_gateway.live.event_stream import event_stream
from tenthousand_gateway.live.fan_out import HEARTBEAT_S
from tenthousand_gateway.live.frame_stream import RENEW_AFTER_S, RENEW_WITHIN_S, frame_stream
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.live.table_socket import serve_table_socket
from tenthousand_gateway.live.websocket import Socket
from tenthousand_gateway.routes.dependencies import Given
from tenthousand_gateway.routes.parameters import After, EventHash, LastEventId, TableId, parse_seq
from tenthousand_gateway.routes.security import OPTIONAL_TOKEN

_JSON_LINES = "application/x-ndjson"


def _stream_of(item: Any, media_type: str) -> dict[int, ResponseSpec]:
    return {200: ResponseSpec(item, media_type=media_type, generate_examples=False)}


@get(
    "/events",
    summary="Read a table's log",
    security=OPTIONAL_TOKEN,
    media_type=_JSON_LINES,
    responses=_stream_of(Event | RevealedSeed, _JSON_LINES),
)
async def read_log(
    table: TableId,
    client_address: Given[str],
    tables: Given[Tables],
    rate_limits: Given[RateLimits],
    after: After = None,
    event_hash: EventHash = None,
) -> bytes:
    """JSON Lines, one event a line. With no `after` it is the export."""
    if after is None:
        lines = await tables.export(table)
    else:
        lines = await tables.log(table, seq := parse_seq(after, "after"))
        if seq and event_hash is not None:
            await tables.check_hash(table, seq, event_hash)
    rate_limits.charge_for_events(client_address, len(lines))
    return b"".join(line + b"\n" for line in lines)


@get(
    "/stream",
    summary="Follow a table's events",
    description="Server-sent events, each with one event as `data` and its `seq` as `id`: once, "
    f"in order and with no gap. A comment comes every {HEARTBEAT_S} s.",
    security=OPTIONAL_TOKEN,
    responses=_stream_of(Event, "text/event-stream"),
)
async def stream_events(
    table: TableId,
    client_address: Given[str],
    live: Given[Live],
    after: After = None,
    event_hash: EventHash = None,
    last_event_id: LastEventId = None,
) -> ASGIApp:
    if last_event_id:
        seq = parse_seq(last_event_id, "Last-Event-ID")
        if after is not None:  # EventSource keeps its first URL, whose hash is of an older event
            event_hash = None
    else:
        seq = 0 if after is None else parse_seq(after, "after")
    return event_stream(live, table, seq, event_hash, client_address)


@get(
    "/frames",
    summary="Follow a table where WebSockets are blocked",
    description="Server-sent events, each with one of the socket's frames as `data`. The token, "
    "`after` and `hash` stand for the hello, which a `refused` frame may turn down. A guest counts "
    f"as present. After {RENEW_AFTER_S} s the stream ends with the comment `renew`: ask again "
    f"within {RENEW_WITHIN_S} s to stay present.",
    security=OPTIONAL_TOKEN,
    responses=_stream_of(Frame, "text/event-stream"),
    opt=AS_PLAY,
)
async def stream_frames(
    table: TableId,
    client_address: Given[str],
    token: Given[str | None],
    live: Given[Live],
    after: After = None,
    event_hash: EventHash = None,
) -> ASGIApp:
    seq = None if after is None else parse_seq(after, "after")
    return frame_stream(live, table, Hello("hello", token, seq, event_hash), client_address)


@websocket("/socket")
async def table_socket(socket: Socket, table: TableId, live: Given[Live]) -> None:
    await serve_table_socket(socket, table, live)


router = Router(
    "/v1/tables/{table:str}",
    tags=["Tables"],
    route_handlers=[read_log, stream_events, stream_frames, table_socket],
)
