"""Who the operator is, and what all operators have done."""

from litestar import get
from msgspec import Struct

from tenthousand.app.actions import Actions, RecordedActions
from tenthousand.app.paging import Page
from tenthousand_gateway.routes.dependencies import Given


class Operator(Struct):
    name: str


@get("/me", summary="Get the operator that a token belongs to")
async def which_operator(operator: Given[str]) -> Operator:
    return Operator(operator)


@get("/actions", summary="Read the record of actions")
async def list_actions(page: Given[Page], actions: Given[Actions]) -> RecordedActions:
    """Every change that an operator made, through this API or with `tenk admin`."""
    return await actions.page(page)


handlers = [which_operator, list_actions]
