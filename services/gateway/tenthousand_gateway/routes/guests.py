"""Guests, and the lists of their own games."""

from typing import Annotated

from litestar import Router, delete, get, patch, post
from litestar.params import QueryParameter
from msgspec import Struct

from tenthousand.app.daily import Daily
from tenthousand.app.guests import Guest, Guests, NewGuest, checked_name
from tenthousand.app.paging import Page
from tenthousand.game.listings import History, Tables
from tenthousand.refusal import Refusal
from tenthousand_gateway.limits.rate_limits import RateLimits
from tenthousand_gateway.routes.bodies import Body
from tenthousand_gateway.routes.dependencies import Given
from tenthousand_gateway.routes.parameters import documented
from tenthousand_gateway.routes.security import GUEST

_IS_RUNNING = {None: None, "running": True, "past": False}
_STATUS = documented("Without it, both kinds are listed.", enum=["past", "running"])


class GuestRequest(Struct):
    """A name is one line of 1 to 32 characters after trimming, and is not all invisible."""

    name: str


@post(summary="Become a guest")
async def create_guest(
    data: Body[GuestRequest],
    client_address: Given[str],
    guests: Given[Guests],
    rate_limits: Given[RateLimits],
) -> NewGuest:
    name = checked_name(data.name)  # first, so that a bad name does not count against the limit
    rate_limits.guests.spend(client_address)
    return await guests.create(name)


@get("/me", summary="Get the guest that a token belongs to", security=GUEST)
async def who_am_i(guest: Given[Guest]) -> Guest:
    return guest


@patch("/me", summary="Change your name", security=GUEST)
async def rename_guest(
    data: Body[GuestRequest],
    guest: Given[Guest],
    client_address: Given[str],
    guests: Given[Guests],
    rate_limits: Given[RateLimits],
) -> Guest:
    name = checked_name(data.name)
    rate_limits.renames.spend(client_address)
    return await guests.rename(guest, name)


@delete("/me", summary="Erase yourself", security=GUEST)
async def erase_guest(guest: Given[Guest], guests: Given[Guests]) -> None:
    """The guest leaves their tables, and loses their name and token. After a 503, send it again."""
    await guests.erase(guest)


@get("/me/tables", summary="List your tables", security=GUEST)
async def my_tables(
    guest: Given[Guest],
    page: Given[Page],
    guests: Given[Guests],
    status: Annotated[str | None, QueryParameter(**_STATUS)] = None,
) -> Tables:
    if status not in _IS_RUNNING:
        raise Refusal("invalid", "`status` must be running or past.")
    return await guests.tables_of(guest.id, page, running=_IS_RUNNING[status])


@get("/me/daily", summary="List your daily games", security=GUEST)
async def history(guest: Given[Guest], page: Given[Page], daily: Given[Daily]) -> History:
    return await daily.history(guest.id, page)


router = Router(
    "/v1/guests",
    tags=["Guests"],
    route_handlers=[create_guest, who_am_i, rename_guest, erase_guest, my_tables, history],
)
