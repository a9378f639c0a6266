"""Tickets for Find a game."""

from litestar import Router, delete, get, post

from tenthousand.app.guests import Guest
from tenthousand.app.matchmaking import Matchmaking
from tenthousand.game.listings import Search
from tenthousand_gateway.limits.admission import AS_PLAY
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.routes.dependencies import Given
from tenthousand_gateway.routes.security import GUEST


@post(status_code=200, summary="Take a ticket for a game", security=GUEST, refuses=["maintenance"])
async def take_ticket(
    guest: Given[Guest],
    client_address: Given[str],
    matchmaking: Given[Matchmaking],
    live: Given[Live],
) -> Search:
    """While it is `waiting`, ask again about once a second. Only a guest who asks is seated."""
    if (search := await _look(guest, matchmaking, live)).status != "none":
        return search
    live.notices.check_open()
    live.rate_limits.tables.spend(client_address)  # a new ticket leads to a new table
    return await matchmaking.take(guest.id)


@get(summary="Look at your ticket", security=GUEST, opt=AS_PLAY, refuses=["maintenance"])
async def look_at_ticket(
    guest: Given[Guest], matchmaking: Given[Matchmaking], live: Given[Live]
) -> Search:
    return await _look(guest, matchmaking, live)


@delete(status_code=200, summary="Cancel your ticket", security=GUEST)
async def cancel_ticket(guest: Given[Guest], matchmaking: Given[Matchmaking]) -> Search:
    """`matched` means that it was too late."""
    return await matchmaking.cancel(guest.id)


async def _look(guest: Guest, matchmaking: Matchmaking, live: Live) -> Search:
    """A waiting ticket would lead to a new table, so closing the site cancels it."""
    search = await matchmaking.look(guest.id)
    if search.status == "waiting" and live.notices.current.closed:
        search = await matchmaking.cancel(guest.id)
        if search.status == "none":
            live.notices.check_open()
    return search


router = Router(
    "/v1/matchmaking",
    tags=["Find a game"],
    route_handlers=[take_ticket, look_at_ticket, cancel_ticket],
)
