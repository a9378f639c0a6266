"""Tickets for Find a game."""

from litestar import Router, delete, get, post

from tenthousand.app.guests import Guest
from tenthousand.app.matchmaking import Matchmaking
from tenthousand.game.listings import Search
from tenthousand_gateway.limits.admission import AS_PLAY
from tenthousand_gateway.limits.rate_limits import RateLimits
from tenthousand_gateway.routes.dependencies import Given
from tenthousand_gateway.routes.security import GUEST


@post(status_code=200, summary="Take a ticket for a game", security=GUEST)
async def take_ticket(
    guest: Given[Guest],
    client_address: Given[str],
    matchmaking: Given[Matchmaking],
    rate_limits: Given[RateLimits],
) -> Search:
    """While it is `waiting`, ask again about once a second. Only a guest who asks is seated."""
    if (search := await matchmaking.look(guest.id)).status != "none":
        return search
    rate_limits.tables.spend(client_address)  # a new ticket leads to a new table
    return await matchmaking.take(guest.id)


@get(summary="Look at your ticket", security=GUEST, opt=AS_PLAY)
async def look_at_ticket(guest: Given[Guest], matchmaking: Given[Matchmaking]) -> Search:
    return await matchmaking.look(guest.id)


@delete(status_code=200, summary="Cancel your ticket", security=GUEST)
async def cancel_ticket(guest: Given[Guest], matchmaking: Given[Matchmaking]) -> Search:
    """`matched` means that it was too late."""
    return await matchmaking.cancel(guest.id)


router = Router(
    "/v1/matchmaking",
    tags=["Find a game"],
    route_handlers=[take_ticket, look_at_ticket, cancel_ticket],
)
