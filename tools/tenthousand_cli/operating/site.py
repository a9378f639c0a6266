"""`tenk admin maintenance` and `actions`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from cyclopts import App

from tenthousand_cli.options import Count, Reason

if TYPE_CHECKING:
    from tenthousand.app.maintenance import Maintenance


def add_commands(admin: App) -> None:
    commands = App(name="maintenance", help="Show players a notice, and close to new games.")
    for command in (start, show, end):
        commands.command(command)
    admin.command(commands)
    admin.command(actions)


@asynccontextmanager
async def _maintenance(*, as_json: bool = False) -> AsyncIterator["Maintenance"]:
    """Prints the state after the block."""
    from tenthousand.app.maintenance import Maintenance
    from tenthousand.runtime.clock import system_clock
    from tenthousand_cli.connections import operators_database
    from tenthousand_cli.output import counted, print_json, printable

    async with operators_database() as database:
        yield (maintenance := Maintenance(database, system_clock))
        state = await maintenance.state()
    if as_json:
        print_json(state)
        return
    live = counted(state.live_tables, "live table")
    print(f"The site is {'closed to new games' if state.closed else 'open'}, with {live}.")
    print(f"Players see: {printable(state.message)}" if state.message else "There is no notice.")


async def start(message: str, /, *, closed: bool = False, reason: Reason = None) -> None:
    """Show every player a notice, in place of any other.

    Parameters
    ----------
    message
        One line of up to 200 characters.
    closed
        Refuse new tables too. Running games go on.
    """
    from tenthousand_cli.connections import operators_name

    async with _maintenance() as maintenance:
        await maintenance.announce(operators_name(), message, closed=closed, reason=reason)


async def show(*, json: bool = False) -> None:
    """Show the notice, and how many tables are still live."""
    async with _maintenance(as_json=json):
        pass


async def end(*, reason: Reason = None) -> None:
    """Remove the notice, and reopen."""
    from tenthousand_cli.connections import operators_name

    async with _maintenance() as maintenance:
        await maintenance.end(operators_name(), reason)


async def actions(*, limit: Count = 50, json: bool = False) -> None:
    """Show what operators have changed, newest first.

    Parameters
    ----------
    limit
        The most to show.
    json
        Print the list as JSON.
    """
    from tenthousand.app.actions import Actions
    from tenthousand.app.paging import Page
    from tenthousand.runtime.clock import system_clock
    from tenthousand_cli.connections import operators_database
    from tenthousand_cli.output import print_json, printable

    async with operators_database() as database:
        found = (await Actions(database, system_clock).page(Page(0, limit))).actions
    if json:
        print_json(found)
        return
    lines = (f"{a.at[:19]}  {a.operator}  {a.action} {a.target}  {a.reason or ''}" for a in found)
    print("\n".join(printable(line).rstrip() for line in lines) or "There are none.")
