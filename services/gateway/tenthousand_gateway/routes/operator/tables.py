"""Find tables, look into one, and pause, resume or close it."""

from typing import Annotated, Any, get_args

from litestar import get, post
from litestar.handlers import HTTPRouteHandler
from litestar.params import PathParameter, QueryParameter
from msgspec import Struct

from tenthousand.app.operations import Intervention, Operations, TableReport, TableRows
from tenthousand.app.paging import Page
from tenthousand.audit.verifier import Report
from tenthousand.game.interventions import Action
from tenthousand.game.state import Phase
from tenthousand_gateway.routes.bodies import Body
from tenthousand_gateway.routes.dependencies import Given
from tenthousand_gateway.routes.parameters import documented, parse_choice, parse_flag

_SEARCH = documented("A code, a table's id, a guest's id, or a part of a player's name.")
_PHASE = documented("It may be a finished one.", enum=list(get_args(Phase)))
_STUCK = documented("Only those that nothing is moving on.", type="boolean", default=False)

IdOrCode = Annotated[str, PathParameter(description="A table's id, or its code.")]


class TableReason(Struct):
    """One line of 1 to 200 characters. The players see it, and it stays in the table's log."""

    reason: str


@get("/tables", summary="List and search tables")
async def list_tables(
    page: Given[Page],
    operations: Given[Operations],
    q: Annotated[str, QueryParameter(**_SEARCH)] = "",
    phase: Annotated[str | None, QueryParameter(**_PHASE)] = None,
    stuck: Annotated[str, QueryParameter(**_STUCK)] = "false",
) -> TableRows:
    """The live tables: stuck ones first, then the newest. With `q`, finished ones follow."""
    wanted: Any = parse_choice(phase, "phase", get_args(Phase))
    return await operations.list_tables(
        page, search=q, phase=wanted, only_stuck=parse_flag(stuck, "stuck"), stuck_first=True
    )


@get("/tables/{table:str}", summary="Get a table with its worker and its last events")
async def inspect_table(table: IdOrCode, operations: Given[Operations]) -> TableReport:
    return (await operations.table_details(table)).report()


@get("/tables/{table:str}/verdict", summary="Verify a table's log")
async def verify_table(table: IdOrCode, operations: Given[Operations]) -> Report:
    """As `tenk audit verify` judges its export."""
    return await operations.verify(table)


def _intervention(action: Action, summary: str) -> HTTPRouteHandler:
    async def intervene(
        table: IdOrCode,
        data: Body[TableReason],
        operator: Given[str],
        operations: Given[Operations],
    ) -> Intervention:
        """Repeating it changes nothing."""
        return await operations.intervene(operator, table, action, data.reason)

    intervene.__name__ = f"{action}_table"
    path = f"/tables/{{table:str}}/{action}"
    return post(path, status_code=200, summary=summary, refuses=["wrong_phase"])(intervene)


handlers = [
    *(list_tables, inspect_table, verify_table),
    _intervention("pause", "Stop a game's moves and its clock"),
    _intervention("resume", "Let a paused game go on"),
    _intervention("close", "End a table with no winner"),
]
