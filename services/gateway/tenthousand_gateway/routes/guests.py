"""Guests, and the lists of their own games."""

from typing import Annotated

from litestar import Router, delete, get, patch, post
from litestar.params import QueryParameter
from msgspec import Struct

from tenthousand.app.guests import Guest, NewGuest, checked_name
from tenthousand.game.listings import History, Tables
from tenthousand.refusal import Refusal
from tenthousand_gateway.routes.parameters import PageQuery, documented
from tenthousand_gateway.routes.request import ApiRequest, Body
from tenthousand_gateway.routes.security import GUEST

_IS_RUNNING = {None: None, "running": True, "past": False}
_STATUS = documented("Without it, both kinds are listed.", enum=["past", "running"])
Status = Annotated[str | None, QueryParameter(**_STATUS)]


class GuestRequest(Struct):
    """A name is one line of 1 to 32 characters after trimming, and is not all invisible."""

    name: str


@post(summary="Become a guest")
async def create_guest(request: ApiRequest, data: Body[GuestRequest]) -> NewGuest:
    name = checked_name(data.name)  # first, so that a bad name does not count against the limit
    request.services.rate_limits.guests.spend(request.address)
    return await request.services.guests.create(name)


@get("/me", summary="Get the guest that a token belongs to", security=GUEST)
async def who_am_i(request: ApiRequest) -> Guest:
    return request.user


@patch("/me", summary="Change your name", security=GUEST)
async def rename_guest(request: ApiRequest, data: Body[GuestRequest]) -> Guest:
    name = checked_name(data.name)
    request.services.rate_limits.renames.spend(request.address)
    return await request.services.guests.rename(request.user, name)


@delete("/me", summary="Erase yourself", security=GUEST)
async def erase_guest(request: ApiRequest) -> None:
    """The guest leaves their tables, and loses their name and token. After a 503, send it again."""
    await request.services.guests.erase(request.user)


@get("/me/tables", summary="List your tables", security=GUEST)
async def my_tables(request: ApiRequest, page: PageQuery, status: Status = None) -> Tables:
    if status not in _IS_RUNNING:
        raise Refusal("invalid", "`status` must be running or past.")
    return await request.services.guests.tables_of(
        request.user.id, page, running=_IS_RUNNING[status]
    )


@get("/me/daily", summary="List your daily games", security=GUEST)
async def history(request: ApiRequest, page: PageQuery) -> History:
    return await request.services.daily.history(request.user.id, page)


router = Router(
    "/v1/guests",
    tags=["Guests"],
    route_handlers=[create_guest, who_am_i, rename_guest, erase_guest, my_tables, history],
)
