"""What the routes that open a table share."""

from contextlib import nullcontext
from typing import Annotated

from litestar import Response
from msgspec import Meta

from tenthousand.app.tables import Tables
from tenthousand.bus.messages import OpenBriefing, OpenLobby
from tenthousand.game.view import View
from tenthousand_gateway.limits.rate_limits import RateLimits
from tenthousand_gateway.routes.bodies import json_response

Pace = Annotated[int, Meta(ge=0, le=5_000)]


async def open_within_limit(
    request: OpenLobby | OpenBriefing, tables: Tables, rate_limits: RateLimits, client_address: str
) -> Response[View]:
    """Only a new table counts against the rate limit, so a player can always return to theirs."""
    exists = await tables.exists(request.table)
    with nullcontext() if exists else rate_limits.tables.spending(client_address):
        return json_response(await tables.open(request))
