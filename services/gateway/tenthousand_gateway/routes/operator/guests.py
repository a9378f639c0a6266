"""Find guests, also by a day's ranking, and ban, export or erase one."""

from typing import Annotated

from litestar import delete, get, put
from litestar.params import PathParameter, QueryParameter
from msgspec import Struct

from tenthousand.app.daily import Daily, RankedGuests
from tenthousand.app.moderation import GuestRow, GuestRows, Moderation
from tenthousand.app.paging import Page
from tenthousand.game.guest_data import GuestExport
from tenthousand_gateway.routes.bodies import Body
from tenthousand_gateway.routes.dependencies import Given
from tenthousand_gateway.routes.parameters import Reason, documented, parse_flag

_NAME = documented("A part of the name in any case, or a guest's id.")
_BANNED = documented("Only the banned, or only the others.", type="boolean")
_SEEN = documented("The name that you saw. It is barred too, in case they have changed it since.")
_DAY = documented("A date in UTC. Without it, today.", format="date")

GuestId = Annotated[str, PathParameter(name="id", description="A guest's id.")]


class BanRequest(Struct):
    """One line of 1 to 200 characters, which only operators see."""

    reason: str


@get("/guests", summary="List and search guests")
async def list_guests(
    page: Given[Page],
    moderation: Given[Moderation],
    name: Annotated[str, QueryParameter(**_NAME)] = "",
    banned: Annotated[str | None, QueryParameter(**_BANNED)] = None,
) -> GuestRows:
    wanted = None if banned is None else parse_flag(banned, "banned")
    return await moderation.find(name, page, banned=wanted)


@get("/guests/{id:str}", summary="Get a guest")
async def inspect_guest(guest_id: GuestId, moderation: Given[Moderation]) -> GuestRow:
    """Their games are at `/v1/audit/games?guest=`."""
    return await moderation.guest(guest_id)


@get("/guests/{id:str}/export", summary="Get all that is stored about a guest")
async def export_any_guest(guest_id: GuestId, moderation: Given[Moderation]) -> GuestExport:
    """It is what the guest can export, so it does not have a ban's reason."""
    return await moderation.export(guest_id)


@put("/guests/{id:str}/ban", summary="Ban a guest")
async def ban_guest(
    guest_id: GuestId, data: Body[BanRequest], operator: Given[str], moderation: Given[Moderation]
) -> GuestRow:
    """Their writes are refused as `banned`, their name is hidden, they leave their tables, and they
    are in no ranking. Repeating it changes nothing. After a 503, send it again.
    """
    await moderation.ban(operator, guest_id, data.reason)
    return await moderation.guest(guest_id)


@delete("/guests/{id:str}/ban", summary="Lift a ban")
async def unban_guest(
    guest_id: GuestId, operator: Given[str], moderation: Given[Moderation], reason: Reason = None
) -> None:
    """The name and the places in rankings come back. After a 503, send it again."""
    await moderation.unban(operator, guest_id, reason)


@delete("/guests/{id:str}/name", summary="Erase a guest's name")
async def erase_name(
    guest_id: GuestId,
    operator: Given[str],
    moderation: Given[Moderation],
    reason: Reason = None,
    seen: Annotated[str | None, QueryParameter(**_SEEN)] = None,
) -> None:
    """They play on, and may choose any name but that one and those that wait in the reports.
    After a 503, send it again.
    """
    await moderation.erase_name(operator, guest_id, reason, seen)


@delete("/guests/{id:str}", summary="Erase a guest wholly")
async def erase_any_guest(
    guest_id: GuestId, operator: Given[str], moderation: Given[Moderation], reason: Reason = None
) -> None:
    """They leave their tables, and lose their name and tokens. After a 503, send it again."""
    await moderation.erase(operator, guest_id, reason)


@get("/ranking", summary="Read a day's ranking, with each guest's id", refuses=["not_found"])
async def ranked_guests(
    page: Given[Page],
    daily: Given[Daily],
    day: Annotated[str | None, QueryParameter(**_DAY)] = None,
) -> RankedGuests:
    return await daily.ranked_guests(day, page)


handlers = [
    *(list_guests, inspect_guest, export_any_guest, ranked_guests),
    *(ban_guest, unban_guest, erase_name, erase_any_guest),
]
