"""Usage by day, and the dice statistics."""

from typing import Annotated

from litestar import Response, get
from litestar.params import QueryParameter

from tenthousand.app.dice_statistics import CACHED_MS, SAMPLE_GAMES, DiceReport, DiceStatistics
from tenthousand.app.usage import DEFAULT_DAYS, MAX_DAYS, Usage, UsageReport, as_csv
from tenthousand_gateway.routes.dependencies import Given
from tenthousand_gateway.routes.parameters import documented

_SINCE = (
    f"The first day, in UTC. The range has {DEFAULT_DAYS} days by default, {MAX_DAYS:,} at most."
)
_UNTIL = "The last day, which is included. By default, today."

Since = Annotated[str | None, QueryParameter(**documented(_SINCE, format="date"))]
Until = Annotated[str | None, QueryParameter(**documented(_UNTIL, format="date"))]


@get("/usage", summary="Get the players and games of each day")
async def usage_by_day(
    usage: Given[Usage], since: Since = None, until: Until = None
) -> UsageReport:
    """Today's row is up to date. A day with no use has zeros."""
    return await usage.report(since, until)


@get("/usage.csv", summary="Get the players and games of each day, as CSV", media_type="text/csv")
async def usage_as_csv(
    usage: Given[Usage], since: Since = None, until: Until = None
) -> Response[str]:
    report = await usage.report(since, until)
    name = f"usage-{report.days[0].day}-to-{report.days[-1].day}.csv"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(as_csv(report), headers=headers)


@get(
    "/dice",
    summary="Test whether the site's dice look fair",
    description=f"It counts the {SAMPLE_GAMES} games that finished last, at most every "
    f"{CACHED_MS // 1000} s.",
)
async def site_dice(dice_statistics: Given[DiceStatistics]) -> DiceReport:
    return await dice_statistics.report()


handlers = [usage_by_day, usage_as_csv, site_dice]
