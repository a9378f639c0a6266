"""`tenk admin guests`, `ban`, `unban`, `export` and `erase`."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from tenthousand_cli.options import Count, Reason

if TYPE_CHECKING:
    from tenthousand.app.moderation import Moderation

GuestId = Annotated[str, Parameter(help="Their id, as `tenk admin guests` or `show` gives it.")]


def add_commands(admin: App) -> None:
    for command in (guests, ban, unban, export, erase):
        admin.command(command)


@asynccontextmanager
async def _moderation() -> AsyncIterator[tuple["Moderation", str]]:
    """Also gives the operator's name."""
    from tenthousand.app.moderation import Moderation
    from tenthousand.runtime.clock import system_clock
    from tenthousand_cli.connections import OwnersOnDemand, operators_database, operators_name

    async with operators_database() as database:
        yield Moderation(database, system_clock, OwnersOnDemand()), operators_name()


async def guests(
    search: str = "", /, *, banned: bool | None = None, limit: Count = 50, json: bool = False
) -> None:
    """List guests, newest first.

    Parameters
    ----------
    search
        A part of the name in any case, or a guest's id.
    banned
        Only the banned, or only the others.
    limit
        The most to show.
    json
        Print the list as JSON.
    """
    from tenthousand.app.paging import Page
    from tenthousand_cli.output import counted, print_json, printable

    async with _moderation() as (moderation, _):
        found = await moderation.find(search, Page(0, limit), banned=banned)
    if json:
        print_json(found.guests)
    elif not found.guests:
        print("There are none.")
    else:
        for each in found.guests:
            tables, name = counted(each.tables, "table"), printable(each.name or "(erased)")
            print(f"{each.id}  {each.created_at[:16]}  {tables:>12}  {name}")
            if each.banned_at:
                print(f"  Banned {each.banned_at[:16]}: {printable(each.ban_reason or '')}")
    if found.next is not None:
        print(f"These are the newest {limit:,}. --limit shows more.", file=sys.stderr)


async def ban(guest: GuestId, /, *, reason: str) -> None:
    """Refuse a guest's writes, hide their name, and take them out of tables and rankings.

    Parameters
    ----------
    reason
        One line, which only operators see.
    """
    async with _moderation() as (moderation, operator):
        await moderation.ban(operator, guest, reason)
    print(f"Guest {guest} is banned.")


async def unban(guest: GuestId, /, *, reason: Reason = None) -> None:
    """Lift a ban. The guest's name and their places in rankings come back."""
    async with _moderation() as (moderation, operator):
        await moderation.unban(operator, guest, reason)
    print(f"Guest {guest} is not banned.")


async def export(guest: GuestId, /, *, json: bool = False) -> None:
    """Print all that is stored about a guest, as JSON.

    Parameters
    ----------
    json
        Print it on one line.
    """
    import msgspec

    async with _moderation() as (moderation, _):
        encoded = msgspec.json.encode(await moderation.export(guest))
    print((encoded if json else msgspec.json.format(encoded)).decode())


async def erase(guest: GuestId, /, *, wholly: bool = False, reason: Reason = None) -> None:
    """Erase a guest's name everywhere. They keep their seats, and may choose another.

    Parameters
    ----------
    wholly
        Erase the guest too: they leave their tables, and their tokens stop working for good.
    """
    async with _moderation() as (moderation, operator):
        await (moderation.erase if wholly else moderation.erase_name)(operator, guest, reason)
    print(f"Guest {guest} is erased." if wholly else f"The name of guest {guest} is erased.")
