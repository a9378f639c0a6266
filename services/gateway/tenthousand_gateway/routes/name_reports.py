"""A player reports a name."""

from litestar import Router, post
from msgspec import Struct

from tenthousand.app.guests import Guest
from tenthousand.app.name_reports import NameReports
from tenthousand_gateway.limits.rate_limits import RateLimits
from tenthousand_gateway.routes.bodies import Body
from tenthousand_gateway.routes.dependencies import Given
from tenthousand_gateway.routes.parameters import Date, TableId
from tenthousand_gateway.routes.security import GUEST


class ReportRequest(Struct):
    """Another player's `name`, exactly as the view or the ranking gave it."""

    name: str


@post("/tables/{table:str}/reports", status_code=204, summary="Report a name at a table")
async def report_seat(
    table: TableId,
    data: Body[ReportRequest],
    guest: Given[Guest],
    client_address: Given[str],
    name_reports: Given[NameReports],
    rate_limits: Given[RateLimits],
) -> None:
    """A repeat changes nothing. If no other player there has the name now, it is `not_found`."""
    rate_limits.name_reports.spend(client_address)
    await name_reports.report_seat(guest.id, table, data.name)


@post("/daily/{day:str}/reports", status_code=204, summary="Report a name on a day's ranking")
async def report_ranked(
    day: Date,
    data: Body[ReportRequest],
    guest: Given[Guest],
    client_address: Given[str],
    name_reports: Given[NameReports],
    rate_limits: Given[RateLimits],
) -> None:
    """A repeat changes nothing. If no other player there has the name now, it is `not_found`."""
    rate_limits.name_reports.spend(client_address)
    await name_reports.report_ranked(guest.id, day, data.name)


router = Router("/v1", tags=["Guests"], security=GUEST, route_handlers=[report_seat, report_ranked])
