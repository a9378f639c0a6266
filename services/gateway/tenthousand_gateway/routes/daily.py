"""Today's game, and practice on the days before."""

import msgspec
from litestar import Response, get, post
from litestar.params import FromPath

from tenthousand.bus.messages import OpenBriefing
from tenthousand.game.commands import CommandId
from tenthousand.game.identifiers import daily_table_id
from tenthousand.game.listings import Day, History, Ranking
from tenthousand.game.opening import USUAL_PACE_MS, daily_lineup
from tenthousand.game.view import View
from tenthousand.refusal import Refusal, parse
from tenthousand_gateway.backend import Given
from tenthousand_gateway.inputs import HttpRequest, bearer_token, optional_token, page_from
from tenthousand_gateway.opening import Pace, open_counted, table_id_for
from tenthousand_gateway.specs.operation import PAGE, Operation


class DailyRequest(msgspec.Struct):
    bot_pace_ms: Pace = USUAL_PACE_MS


class PracticeRequest(DailyRequest):
    id: CommandId | None = None


_daily_request = msgspec.json.Decoder(DailyRequest)
_practice_request = msgspec.json.Decoder(PracticeRequest)


@get("/v1/daily", opt=Operation("Tell of Today's game").opt)
async def today(backend: Given) -> Day:
    return await backend.daily.day(None)


@get("/v1/daily/{day:str}", opt=Operation("Tell of a day's game").opt)
async def any_day(day: FromPath[str], backend: Given) -> Day:
    return await backend.daily.day(day)


@post(
    "/v1/daily/table",
    status_code=200,
    opt=Operation(
        "Play Today's game",
        "The caller's one table of the day. A new one is already in its briefing.",
        caller="guest",
        takes=DailyRequest,
        body_is_optional=True,
        gives=View,
    ).opt,
)
async def open_daily(request: HttpRequest, backend: Given) -> Response[bytes]:
    token = bearer_token(request)
    guest = await backend.guests.identify(token)
    asked = parse(_daily_request, await request.body() or b"{}")
    day = (await backend.daily.day(None)).day
    lineup = daily_lineup(guest.id, day, "daily", asked.bot_pace_ms)
    return await open_counted(request, backend, OpenBriefing(daily_table_id(day, token), lineup))


@post(
    "/v1/daily/{day:str}/practice",
    opt=Operation(
        "Practise on a revealed day's dice",
        "The game is not ranked. A guest who repeats an `id` gets the same table.",
        caller="guest",
        takes=PracticeRequest,
        body_is_optional=True,
        gives=View,
        refuses=("sealed",),
    ).opt,
)
async def open_practice(
    request: HttpRequest, day: FromPath[str], backend: Given
) -> Response[bytes]:
    token = bearer_token(request)
    guest = await backend.guests.identify(token)
    asked = parse(_practice_request, await request.body() or b"{}")
    if (known := await backend.daily.day(day)).seed is None:
        raise Refusal("sealed", f"That day can be practised from {known.reveals_at}.")
    lineup = daily_lineup(guest.id, day, "practice", asked.bot_pace_ms)
    table = table_id_for(f"practice:{day}", token, asked.id)
    return await open_counted(request, backend, OpenBriefing(table, lineup))


@get(
    "/v1/daily/{day:str}/ranking",
    opt=Operation("Read a day's ranking", caller="anyone_or_guest", query=PAGE).opt,
)
async def ranking(request: HttpRequest, day: FromPath[str], backend: Given) -> Ranking:
    token, page = optional_token(request), page_from(request)
    anonymous = token is None or backend.seal.is_operator(token)
    guest = None if anonymous else (await backend.guests.identify(bearer_token(request))).id
    return await backend.daily.ranking(await backend.daily.day(day), page, guest)


@get("/v1/guests/me/daily", opt=Operation("List one's daily games", caller="guest", query=PAGE).opt)
async def history(request: HttpRequest, backend: Given) -> History:
    guest = await backend.guests.identify(bearer_token(request))
    return await backend.daily.history(guest.id, page_from(request))
