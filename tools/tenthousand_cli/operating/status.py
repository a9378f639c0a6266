"""Print `tenk status`, once or repeatedly."""

import asyncio
import sys
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from tenthousand.app.health import Status, read_status
from tenthousand.runtime.disks import watched_folder
from tenthousand.runtime.settings import Settings
from tenthousand_cli.discovery import local_stack
from tenthousand_cli.output import print_json, printable

WATCH_S = 1


async def show_status(settings: Settings, *, watch: bool, as_json: bool) -> bool:
    """Returns whether the service is healthy."""
    console, folder = Console(highlight=False), _local_folder(settings)
    in_place = watch and console.is_terminal and not as_json
    with Live(console=console, auto_refresh=False) if in_place else nullcontext() as live:
        while True:
            status = await read_status(settings, folder)
            if as_json:
                print_json(status)
            elif live is not None:
                live.update(_render(status), refresh=True)
            else:
                console.print(_render(status))
            if not watch:
                return status.healthy
            sys.stdout.flush()
            await asyncio.sleep(WATCH_S)


def _local_folder(settings: Settings) -> Path | None:
    """This command reads that disk itself, since a full one can stop the servers too."""
    if (local := local_stack()) and local[1].get("TENK_DATABASE_URL") == settings.database_dsn():
        return local[0]
    return watched_folder(settings)


def _render(status: Status) -> Group:
    rows = Table.grid(padding=(0, 2))
    for check in status.checks:
        mark = Text("ok", "green") if check.ok else Text("WRONG", "bold red")
        rows.add_row(mark, check.label, Text(printable(check.detail)))
    verdict = Text(status.summary, "bold green" if status.healthy else "bold red")
    return Group(verdict.append(f"  ({datetime.now(UTC):%H:%M:%S} UTC)", "not bold dim"), rows)
