"""Find a game."""

from litestar import delete, get, post

from tenthousand.game.listings import Search
from tenthousand_gateway.backend import Given
from tenthousand_gateway.inputs import HttpRequest, bearer_token
from tenthousand_gateway.limits.addresses import address_of
from tenthousand_gateway.specs.operation import Operation


@post(
    "/v1/matchmaking",
    status_code=200,
    opt=Operation(
        "Take a ticket for a game",
        "While it is `waiting`, ask again about once a second, or it expires.",
        caller="guest",
    ).opt,
)
async def take_ticket(request: HttpRequest, backend: Given) -> Search:
    """A new ticket leads to a new table, and counts as one. Asking after it costs nothing."""
    guest = await backend.guests.identify(bearer_token(request))
    if (search := await backend.tickets.look(guest.id)).status != "none":
        return search
    backend.rate_limits.tables.spend(address_of(request))
    return await backend.tickets.take(guest.id)


@get("/v1/matchmaking", opt=Operation("Look at one's ticket", caller="guest").opt)
async def look_at_ticket(request: HttpRequest, backend: Given) -> Search:
    return await backend.tickets.look((await backend.guests.identify(bearer_token(request))).id)


@delete(
    "/v1/matchmaking",
    status_code=200,
    opt=Operation(
        "Cancel one's ticket", "`matched` means that it was too late.", caller="guest"
    ).opt,
)
async def cancel_ticket(request: HttpRequest, backend: Given) -> Search:
    return await backend.tickets.cancel((await backend.guests.identify(bearer_token(request))).id)
