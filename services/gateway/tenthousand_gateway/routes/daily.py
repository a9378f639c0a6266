"""Today's game, and practice on earlier days."""

from litestar import Response, Router, get, post
from msgspec import Struct

from tenthousand.app.access import Access
from tenthousand.app.daily import Daily
from tenthousand.app.guests import Guest
from tenthousand.app.paging import Page
from tenthousand.game.commands import CommandId
from tenthousand.game.listings import Day, Ranking
from tenthousand.game.opening import USUAL_PACE_MS
from tenthousand.game.view import View
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.routes.bodies import Body
from tenthousand_gateway.routes.dependencies import Given
from tenthousand_gateway.routes.opening import Pace, open_if_allowed
from tenthousand_gateway.routes.parameters import Date
from tenthousand_gateway.routes.security import GUEST, OPTIONAL_TOKEN


class DailyRequest(Struct, frozen=True):
    bot_pace_ms: Pace = USUAL_PACE_MS


class PracticeRequest(DailyRequest, frozen=True):
    id: CommandId | None = None


_DAILY_DEFAULTS = DailyRequest()
_PRACTICE_DEFAULTS = PracticeRequest()


@get(summary="Get Today's game")
async def today(daily: Given[Daily]) -> Day:
    return await daily.day(None)


@get("/{day:str}", summary="Get a day's game")
async def any_day(day: Date, daily: Given[Daily]) -> Day:
    return await daily.day(day)


@post(
    "/table", status_code=200, summary="Play Today's game", security=GUEST, refuses=["maintenance"]
)
async def open_daily(
    guest: Given[Guest],
    token: Given[str],
    client_address: Given[str],
    daily: Given[Daily],
    live: Given[Live],
    data: Body[DailyRequest] = _DAILY_DEFAULTS,
) -> Response[View]:
    """The caller's one table of the day. A new one is already in its briefing."""
    request = await daily.daily_request(guest.id, token, bot_pace_ms=data.bot_pace_ms)
    return await open_if_allowed(request, live, client_address)


@post(
    "/{day:str}/practice",
    summary="Practise on a revealed day's dice",
    security=GUEST,
    refuses=["sealed", "maintenance"],
)
async def open_practice(
    day: Date,
    guest: Given[Guest],
    token: Given[str],
    client_address: Given[str],
    daily: Given[Daily],
    live: Given[Live],
    data: Body[PracticeRequest] = _PRACTICE_DEFAULTS,
) -> Response[View]:
    """The game is not ranked. A guest who repeats an `id` gets the same table."""
    request = await daily.practice_request(
        guest.id, token, day, bot_pace_ms=data.bot_pace_ms, request_id=data.id
    )
    return await open_if_allowed(request, live, client_address)


@get("/{day:str}/ranking", summary="Read a day's ranking", security=OPTIONAL_TOKEN)
async def ranking(
    day: Date,
    page: Given[Page],
    token: Given[str | None],
    access: Given[Access],
    daily: Given[Daily],
) -> Ranking:
    return await daily.ranking(day, page, await access.optional_guest(token))


router = Router(
    "/v1/daily",
    tags=["Today's game"],
    route_handlers=[today, any_day, open_daily, open_practice, ranking],
)
