"""Take an HTTP request on, or refuse it at once."""

import asyncio
from contextlib import ExitStack

from litestar import Request
from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from tenthousand.refusal import unavailable
from tenthousand.runtime.logs import log_about
from tenthousand_gateway.addresses import address_of
from tenthousand_gateway.headcount import Headcount
from tenthousand_gateway.inputs import HttpRequest, table_in

# The `opt` of a route that answers from memory, and so is never shed.
NEVER_SHED = {"never_shed": True}


def admitting(app: ASGIApp, requests: Headcount) -> ASGIApp:
    async def admit(scope: Scope, receive: Receive, send: Send) -> None:
        log_about(table=table_in(scope))
        if scope["type"] != ScopeType.HTTP or "never_shed" in scope["route_handler"].opt:
            await app(scope, receive, send)
            return

        answering = False

        async def leave_and_send(message: Message) -> None:
            nonlocal answering
            answering = True
            place.close()  # the work is done, however long a stream or a slow reader then takes
            await send(message)

        request: HttpRequest = Request(scope, receive)
        with ExitStack() as place:
            place.enter_context(requests.share_of(address_of(request)))
            try:
                if request.method in ("POST", "PATCH"):
                    # First, so that bodies that never finish keep no other address out.
                    await request.body()
                place.enter_context(requests.share_of_all())
                await app(scope, receive, leave_and_send)
            except asyncio.CancelledError:
                if answering:
                    raise
                # The gateway is stopping. uvicorn would answer 500, which no client sends again.
                raise unavailable() from None

    return admit
