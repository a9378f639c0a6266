"""Today's game, and practice on earlier days."""

from litestar import Response, Router, get, post
from msgspec import Struct

from tenthousand.game.commands import CommandId
from tenthousand.game.listings import Day, Ranking
from tenthousand.game.opening import USUAL_PACE_MS
from tenthousand.game.view import View
from tenthousand_gateway.routes.parameters import Date, PageQuery
from tenthousand_gateway.routes.request import ApiRequest, Body
from tenthousand_gateway.routes.security import GUEST, OPTIONAL_TOKEN, bearer_token
from tenthousand_gateway.routes.tables import Pace, open_within_limit


class DailyRequest(Struct, frozen=True):
    bot_pace_ms: Pace = USUAL_PACE_MS


class PracticeRequest(DailyRequest, frozen=True):
    id: CommandId | None = None


_DAILY_DEFAULTS = DailyRequest()
_PRACTICE_DEFAULTS = PracticeRequest()


@get(summary="Get Today's game")
async def today(request: ApiRequest) -> Day:
    return await request.services.daily.day(None)


@get("/{day:str}", summary="Get a day's game")
async def any_day(request: ApiRequest, day: Date) -> Day:
    return await request.services.daily.day(day)


@post("/table", status_code=200, summary="Play Today's game", security=GUEST)
async def open_daily(
    request: ApiRequest, data: Body[DailyRequest] = _DAILY_DEFAULTS
) -> Response[View]:
    """The caller's one table of the day. A new one is already in its briefing."""
    opening = await request.services.daily.daily_request(
        request.user.id, request.auth, bot_pace_ms=data.bot_pace_ms
    )
    return await open_within_limit(request, opening)


@post(
    "/{day:str}/practice",
    summary="Practise on a revealed day's dice",
    security=GUEST,
    refuses=["sealed"],
)
async def open_practice(
    request: ApiRequest, day: Date, data: Body[PracticeRequest] = _PRACTICE_DEFAULTS
) -> Response[View]:
    """The game is not ranked. A guest who repeats an `id` gets the same table."""
    opening = await request.services.daily.practice_request(
        request.user.id, request.auth, day, bot_pace_ms=data.bot_pace_ms, request_id=data.id
    )
    return await open_within_limit(request, opening)


@get("/{day:str}/ranking", summary="Read a day's ranking", security=OPTIONAL_TOKEN)
async def ranking(request: ApiRequest, day: Date, page: PageQuery) -> Ranking:
    guest_id = await request.services.access.optional_guest(bearer_token(request))
    return await request.services.daily.ranking(day, page, guest_id)


router = Router(
    "/v1/daily",
    tags=["Today's game"],
    route_handlers=[today, any_day, open_daily, open_practice, ranking],
)
