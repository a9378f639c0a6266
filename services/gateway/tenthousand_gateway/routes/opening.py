"""What the routes that open a table share."""

from typing import Annotated

from litestar import Response
from msgspec import Meta

from tenthousand.bus.messages import OpenBriefing, OpenLobby
from tenthousand.game.view import View
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.routes.bodies import json_response

Pace = Annotated[int, Meta(ge=0, le=5_000)]


async def open_if_allowed(
    request: OpenLobby | OpenBriefing, live: Live, client_address: str
) -> Response[View]:
    """Only a new table can be refused, so a player can always return to theirs."""
    if await live.tables.exists(request.table):
        return json_response(await live.tables.open(request))
    live.notices.check_open()
    with live.rate_limits.tables.spending(client_address):
        return json_response(await live.tables.open(request))
