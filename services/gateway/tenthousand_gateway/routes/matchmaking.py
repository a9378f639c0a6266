"""Tickets for Find a game."""

from litestar import Router, delete, get, post

from tenthousand.game.listings import Search
from tenthousand_gateway.routes.request import ApiRequest
from tenthousand_gateway.routes.security import GUEST


@post(status_code=200, summary="Take a ticket for a game", security=GUEST)
async def take_ticket(request: ApiRequest) -> Search:
    """While it is `waiting`, ask again about once a second, or it expires."""
    if (search := await request.services.matchmaking.look(request.user.id)).status != "none":
        return search
    request.services.rate_limits.tables.spend(request.address)  # a new ticket leads to a new table
    return await request.services.matchmaking.take(request.user.id)


@get(summary="Look at your ticket", security=GUEST)
async def look_at_ticket(request: ApiRequest) -> Search:
    return await request.services.matchmaking.look(request.user.id)


@delete(status_code=200, summary="Cancel your ticket", security=GUEST)
async def cancel_ticket(request: ApiRequest) -> Search:
    """`matched` means that it was too late."""
    return await request.services.matchmaking.cancel(request.user.id)


router = Router(
    "/v1/matchmaking",
    tags=["Find a game"],
    route_handlers=[take_ticket, look_at_ticket, cancel_ticket],
)
