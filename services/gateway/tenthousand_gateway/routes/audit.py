"""The search for games, which is for auditors and operators."""

from litestar import Router, get
from litestar.params import QueryParameter

from tenthousand.app.game_search import FILTERS
from tenthousand.game.listings import FoundGames
from tenthousand_gateway.routes.parameters import (
    DEFAULT_LIMIT,
    LIMIT,
    Limit,
    documented,
    parse_limit,
)
from tenthousand_gateway.routes.request import ApiRequest
from tenthousand_gateway.routes.security import AUDITOR


@get("/games", summary="Find any games", security=AUDITOR)
async def find_games(request: ApiRequest, limit: Limit = DEFAULT_LIMIT) -> FoundGames:
    """They meet every filter. `since` and `until` bound when a table opened.

    Only an operator is told of sealed tables.
    """
    # Pass on the whole query, so that a misspelt filter is refused.
    as_sent = reversed(list(request.query_params.items()))  # see prefer_first_values
    filters = {name: value for name, value in as_sent if name != "limit"}
    return await request.services.game_search.find(request.auth, filters, parse_limit(limit))


_QUERY = {name: documented(f"Must be {each.must_be}.") for name, each in FILTERS.items()}
_QUERY["limit"] = LIMIT  # here too, so that the document lists it after the filters

router = Router(
    "/v1/audit",
    tags=["Auditing"],
    route_handlers=[find_games],
    parameters={name: QueryParameter(annotation=str, **each) for name, each in _QUERY.items()},
)
