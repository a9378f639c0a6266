"""Middleware that admits each HTTP request to its queue, and refuses the excess at once."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from litestar import Request
from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from tenthousand.game.identifiers import TABLE_ID
from tenthousand.refusal import unavailable
from tenthousand.runtime.logs import log_about
from tenthousand_gateway.limits.addresses import address_of
from tenthousand_gateway.limits.queues import Queues

# The `opt` of a route that answers from memory, and so is never shed.
NEVER_SHED = {"never_shed": True}
# A GET is a read, and any other request is play. A route with one of these as `opt` differs.
AS_READ = {"is_read": True}
AS_PLAY = {"is_read": False}


def admission_middleware(app: ASGIApp, queues: Queues) -> ASGIApp:
    async def admit(scope: Scope, receive: Receive, send: Send) -> None:
        log_about(table=table_in(scope))
        if scope["type"] != ScopeType.HTTP or "never_shed" in scope["route_handler"].opt:
            await app(scope, receive, send)
            return

        responding = False

        async def release_and_send(message: Message) -> None:
            nonlocal responding
            responding = True
            slots.close()  # a stream or a slow reader must not keep its slot
            await send(message)

        request: Request[Any, Any, Any] = Request(scope, receive)
        is_read = scope["route_handler"].opt.get("is_read", request.method in ("GET", "HEAD"))
        queue, address = queues.reads if is_read else queues.play, address_of(request)
        queue.rate.spend(address)
        with ExitStack() as slots, queue.in_postgres():
            slots.enter_context(queue.slots.address_slot(address))
            try:
                if request.method in ("POST", "PUT", "PATCH"):
                    # Read the body first, so that a stalled upload uses only its address's slots.
                    await request.body()
                slots.enter_context(queue.slots.total_slot())
                scope["state"]["admitted_s"] = time.monotonic()
                await app(scope, receive, release_and_send)
            except asyncio.CancelledError:
                if responding:
                    raise
                # The gateway is stopping. Clients retry a 503, but not uvicorn's 500.
                raise unavailable() from None

    return admit


def table_in(scope: Mapping[str, Any] | None) -> str | None:
    """The table id to log. Other text in its place is left out, since it could be a token."""
    table: str = (scope or {}).get("path_params", {}).get("table", "")
    return table if TABLE_ID.fullmatch(table) else None
