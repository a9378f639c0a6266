"""A table's WebSocket, from accepting it to its hello, and how it closes."""

import asyncio
from contextlib import ExitStack, suppress

import msgspec
from litestar.exceptions import WebSocketDisconnect

from tenthousand.game.frames import Hello
from tenthousand.refusal import PASSING, Refusal, parse
from tenthousand.store.database import StoreFailed
from tenthousand_gateway import limits
from tenthousand_gateway.limits.addresses import address_of
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.live.socket_session import (
    CLIENT_GONE,
    Socket,
    SocketSession,
    receive_frame,
    send_refusal,
)
from tenthousand_gateway.metrics import CONNECTIONS
from tenthousand_gateway.problems import problem_of

REJECTED_HELLO_TIMEOUT_S = 1

# WebSocket close codes.
_REFUSED_FOR_GOOD = 1008
_RESTARTING = 1012
_TRY_AGAIN = 1013

_hello = msgspec.json.Decoder(Hello)


async def serve_socket(socket: Socket, table: str, live: Live) -> None:
    address = address_of(socket)
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            with (
                await _take_slot(socket, address, live),
                CONNECTIONS.labels("socket").track_inprogress(),
            ):
                await _run_session(socket, address, table, live)
            code = _RESTARTING
        except (Refusal, StoreFailed) as error:
            problem = problem_of(error)
            if problem.code in PASSING:
                live.reconnections.note()
            await send_refusal(socket, problem, None)
            code = _TRY_AGAIN if problem.code in PASSING else _REFUSED_FOR_GOOD
        with suppress(*CLIENT_GONE):
            await socket.close(code)


async def _take_slot(socket: Socket, address: str, live: Live) -> ExitStack:
    slot = ExitStack()
    try:
        slot.enter_context(live.followers.slot(address))
    except Refusal:
        # Wait for the hello first. A client that writes to a closed socket may never read why.
        with suppress(TimeoutError):
            async with asyncio.timeout(REJECTED_HELLO_TIMEOUT_S):
                await receive_frame(socket)
        raise
    return slot


async def _run_session(socket: Socket, address: str, table: str, live: Live) -> None:
    hello = await _read_hello(socket)
    live.rate_limits.reads.spend(address)
    # A player's hello is play, so that readers cannot keep them from returning to their game.
    queue = live.queues.play if hello.token else live.queues.reads
    with live.reconnections.waiting(hello.after), queue.slot(address):
        guest = await live.access.optional_guest(hello.token)
        await live.access.check_table(table, hello.token)
    with live.fan_out.follow(table, is_player=guest is not None) as follower:
        with live.reconnections.waiting(hello.after), queue.slot(address):
            missed = await follower.start(hello.after, hello.hash)
        live.rate_limits.charge_for_events(address, follower.seq)
        with queue.in_postgres():
            await SocketSession(socket, address, live, follower, guest).run(missed)


async def _read_hello(socket: Socket) -> Hello:
    try:
        async with asyncio.timeout(limits.HELLO_TIMEOUT_S):
            return parse(_hello, await receive_frame(socket))
    except TimeoutError:
        detail = f"Say hello within {limits.HELLO_TIMEOUT_S} s of connecting."
        raise Refusal("invalid", detail) from None
