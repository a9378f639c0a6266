"""`tenk admin compact`."""

import sys
from typing import Annotated

from cyclopts import App, Parameter

from tenthousand.runtime.fault import Fault
from tenthousand_cli.options import JsonReport

MAX_DAYS = 36_500


def add_commands(admin: App) -> None:
    admin.command(compact)


async def compact(
    *,
    older_than: Annotated[float | None, Parameter(metavar="DAYS")] = None,
    reason: str | None = None,
    json: JsonReport = False,
) -> None:
    """Pack finished games now, as the scheduler does. The services can run on.

    Nothing is lost, and no game is deleted.

    Parameters
    ----------
    older_than
        Days since the game finished. 0 packs them all. By default, TENK_PACK_AFTER_DAYS, or 7.
    reason
        One line, for the record of actions.
    """
    from tenthousand.app.actions import Actions
    from tenthousand.app.retention import Retention
    from tenthousand.runtime.clock import system_clock
    from tenthousand.runtime.settings import read_settings
    from tenthousand_cli.connections import operators_database, operators_name
    from tenthousand_cli.output import counted, print_json, printable, progress_bar

    days = read_settings().pack_after_days if older_than is None else older_than
    if not 0 <= days <= MAX_DAYS:
        raise Fault(f"--older-than must be a number of days from 0 to {MAX_DAYS:,}.")
    async with operators_database() as database:
        await Actions(database, system_clock).add(operators_name(), "compact", reason)
        with progress_bar("Packing", None) as advance:
            report = await Retention(database, system_clock).pack(days, advance)
    if json:
        print_json(report)
    else:
        for failure in report.failures:
            print(printable(f"Table {failure.table} was not packed: {failure.detail}"))
        games, events = counted(report.games, "game"), counted(report.events, "event")
        print(f"Packed {games}: {events} in {report.packed_bytes:,} bytes.")
        if report.not_relayed:
            print(f"Left until the relay has sent them: {counted(report.not_relayed, 'game')}.")
    sys.exit(1 if report.failures else 0)
