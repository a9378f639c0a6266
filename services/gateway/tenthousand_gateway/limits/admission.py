"""Middleware that limits the HTTP requests in flight, and refuses the excess at once."""

import asyncio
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
from tenthousand_gateway.limits.concurrency_limit import ConcurrencyLimit

# The `opt` of a route that answers from memory, and so is never shed.
NEVER_SHED = {"never_shed": True}


def admission_middleware(app: ASGIApp, requests: ConcurrencyLimit) -> ASGIApp:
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
        with ExitStack() as slots:
            slots.enter_context(requests.address_slot(address_of(request)))
            try:
                if request.method in ("POST", "PATCH"):
                    # Read the body first, so that a stalled upload uses only its address's slots.
                    await request.body()
                slots.enter_context(requests.total_slot())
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
