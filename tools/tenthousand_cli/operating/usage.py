"""`tenk admin usage`."""

from typing import TYPE_CHECKING

from cyclopts import App

from tenthousand_cli.audit.commands import OptionalFile
from tenthousand_cli.options import JsonReport

if TYPE_CHECKING:
    from tenthousand.app.usage import UsageReport

_HEADINGS = ("Players", "New guests", "Started", "Finished", "Closed")
_MODES = ("Hosted", "Matched", "Daily", "Practice")


def add_commands(admin: App) -> None:
    admin.command(usage)


async def usage(
    *,
    since: str | None = None,
    until: str | None = None,
    csv: OptionalFile = None,
    json: JsonReport = False,
) -> None:
    """Show the players, new guests and games of each UTC day.

    Parameters
    ----------
    since
        The first day, such as 2026-03-01. By default, 30 days are shown.
    until
        The last day. By default, today.
    csv
        Write them to this file instead, or with `-` print them.
    """
    from tenthousand.app.usage import Usage, as_csv
    from tenthousand.runtime.clock import system_clock
    from tenthousand_cli.audit.spreadsheet import open_output
    from tenthousand_cli.connections import operators_database
    from tenthousand_cli.output import print_json

    async with operators_database() as database:
        report = await Usage(database, system_clock).report(since, until)
    if csv is not None:
        with open_output(csv) as file:
            file.write(as_csv(report))
    if json:
        print_json(report)
    elif csv is None:
        _print(report)


def _print(report: "UsageReport") -> None:
    from msgspec.structs import astuple

    rows = [["Day (UTC)", *_HEADINGS, *_MODES]]
    rows += ([day, *(f"{n:,}" for n in counts)] for day, *counts in map(astuple, report.days))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(*map(str.rjust, row, widths), sep="  ")
