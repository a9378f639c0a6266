"""What an auditor's token opens. The logs themselves are read as anyone reads them."""

from litestar import get

from tenthousand.game.listings import FoundGames
from tenthousand.refusal import Refusal
from tenthousand_gateway.archive import FILTERS
from tenthousand_gateway.backend import Given
from tenthousand_gateway.inputs import HttpRequest, optional_token, page_from
from tenthousand_gateway.specs.operation import LIMIT, Operation, parameter

_FILTERS = {name: parameter(str, f"Must be {words}.") for name, (_, words) in FILTERS.items()}


@get(
    "/v1/audit/games",
    opt=Operation(
        "Find any games",
        "They meet every filter. `since` and `until` bound when a table opened. Only an operator "
        "is told of sealed tables.",
        caller="auditor",
        query=_FILTERS | LIMIT,
    ).opt,
)
async def find_games(request: HttpRequest, backend: Given) -> FoundGames:
    token = optional_token(request)
    if token is None:
        raise Refusal(
            "unauthenticated", "Send an auditor's token as `Authorization: Bearer TOKEN`."
        )
    filters = {name: value for name, value in request.query_params.items() if name != "limit"}
    return await backend.archive.find(token, filters, page_from(request).limit)
