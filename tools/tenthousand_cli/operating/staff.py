"""`tenk admin operator` and `auditor`: named tokens for the API."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from cyclopts import App

from tenthousand_cli.options import Reason

if TYPE_CHECKING:
    from tenthousand.app.staff import Role, Staff, TokenHolder


def add_commands(admin: App) -> None:
    _add_role(admin, "operator", "Issue and revoke tokens for the console and /v1/operator.")
    _add_role(admin, "auditor", "Issue and revoke read-only tokens.")


@asynccontextmanager
async def _staff(role: "Role") -> AsyncIterator["Staff"]:
    from tenthousand.app.staff import Staff
    from tenthousand.runtime.clock import system_clock
    from tenthousand_cli.connections import operators_database

    async with operators_database() as database:
        yield Staff(database, system_clock, role)


def _add_role(admin: App, role: "Role", summary: str) -> None:
    commands = admin.command(App(name=role, help=summary))

    @commands.command
    async def add(name: str, /, *, reason: Reason = None, json: bool = False) -> None:
        """Print a new token. It is not stored, and cannot be shown again.

        Parameters
        ----------
        name
            Whom it is for, so that it can be revoked.
        json
            Print the name and the token as JSON.
        """
        from tenthousand_cli.connections import operators_name
        from tenthousand_cli.output import print_json

        async with _staff(role) as staff:
            token = await staff.add(name, by=operators_name(), reason=reason)
        if json:
            print_json({"name": name, "token": token})
        else:
            print(token)

    @commands.command
    async def revoke(name: str, /, *, reason: Reason = None) -> None:
        """End a token at once."""
        from tenthousand_cli.connections import operators_name

        async with _staff(role) as staff:
            await staff.revoke(name, by=operators_name(), reason=reason)

    @commands.command(name="list")
    async def list_holders(*, json: bool = False) -> None:
        """Show who has a token, and since when."""
        async with _staff(role) as staff:
            print_holders(await staff.holders(), as_json=json)


def print_holders(holders: list["TokenHolder"], *, as_json: bool) -> None:
    from tenthousand_cli.output import print_json

    if as_json:
        print_json(holders)
    else:
        print("\n".join(f"{each.since}  {each.name}" for each in holders) or "There are none.")
