"""The search for games, which is for auditors and operators."""

from litestar import Router, get
from litestar.params import QueryParameter

from tenthousand.app.game_search import FILTERS, GameSearch
from tenthousand.game.listings import FoundGames
from tenthousand_gateway.routes.bodies import StrictRequest
from tenthousand_gateway.routes.dependencies import Given
from tenthousand_gateway.routes.parameters import documented
from tenthousand_gateway.routes.security import AUDITOR


@get("/games", summary="Find any games", security=AUDITOR)
async def find_games(
    request: StrictRequest, token: Given[str], page_size: Given[int], game_search: Given[GameSearch]
) -> FoundGames:
    """Gives the games that match every filter. `since` and `until` bound when a table opened.

    Only an operator is told of sealed tables.
    """
    # Pass on the whole query, so that a misspelt filter is refused.
    as_sent = reversed(list(request.query_params.items()))  # see prefer_first_values
    filters = {name: value for name, value in as_sent if name != "limit"}
    return await game_search.find(token, filters, page_size)


router = Router(
    "/v1/audit",
    tags=["Auditing"],
    route_handlers=[find_games],
    parameters={
        # The keys are Python names, and `guest` is already that of a dependency.
        f"{name}_filter": QueryParameter(
            name=name, annotation=str, **documented(f"Must be {each.must_be}.")
        )
        for name, each in FILTERS.items()
    },
)
