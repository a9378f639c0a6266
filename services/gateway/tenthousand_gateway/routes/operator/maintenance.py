"""Set and remove the notice, and see how many tables are left."""

from litestar import delete, get, put
from msgspec import Struct

from tenthousand.app.maintenance import Maintenance, MaintenanceState
from tenthousand_gateway.routes.bodies import Body
from tenthousand_gateway.routes.dependencies import Given
from tenthousand_gateway.routes.parameters import Reason


class NoticeRequest(Struct):
    """`message` and `reason` are each one line of 1 to 200 characters. Players see `message`."""

    message: str
    closed: bool = False
    reason: str | None = None


@get("/maintenance", summary="Get the notice, and the number of live tables")
async def maintenance_state(maintenance: Given[Maintenance]) -> MaintenanceState:
    return await maintenance.state()


@put("/maintenance", summary="Show players a notice")
async def announce(
    data: Body[NoticeRequest], operator: Given[str], maintenance: Given[Maintenance]
) -> MaintenanceState:
    """While `closed`, a new table is refused as `maintenance`, and running games go on."""
    await maintenance.announce(operator, data.message, closed=data.closed, reason=data.reason)
    return await maintenance.state()


@delete("/maintenance", summary="Remove the notice, and reopen")
async def end_maintenance(
    operator: Given[str], maintenance: Given[Maintenance], reason: Reason = None
) -> None:
    await maintenance.end(operator, reason)


handlers = [maintenance_state, announce, end_maintenance]
