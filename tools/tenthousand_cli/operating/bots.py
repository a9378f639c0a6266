"""`tenk admin bot`: the tokens for the bots' socket, and revoking a bot however it connects."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from cyclopts import App

from tenthousand_cli.options import Reason

if TYPE_CHECKING:
    from tenthousand.app.bot_tokens import BotTokens

_NO_USERS_FILE = "Any NATS password that it has still works. Set TENK_NATS_USERS_PATH to end that."


def add_commands(commands: App) -> None:
    for command in (token, tokens, revoke):
        commands.command(command)


async def token(name: str, /, *, reason: Reason = None, json: bool = False) -> None:
    """Print a token for the bots' socket. It replaces any earlier one, and cannot be shown again.

    Parameters
    ----------
    name
        What a host seats the bot by.
    json
        Print the name and the token as JSON.
    """
    from tenthousand_cli.connections import operators_name
    from tenthousand_cli.output import print_json

    async with _bot_tokens() as issued:
        had_one = name in [holder.name for holder in await issued.holders()]
        new = await issued.issue(name, by=operators_name(), reason=reason)
    if json:
        print_json({"name": name, "token": new})
    else:
        print(new)
    if had_one:
        print(f"The earlier token of {name} no longer works.", file=sys.stderr)


async def tokens(*, json: bool = False) -> None:
    """Show which bots have a token, and since when."""
    from tenthousand_cli.operating.staff import print_holders

    async with _bot_tokens() as issued:
        print_holders(await issued.holders(), as_json=json)


async def revoke(name: str, /, *, only_token: bool = False, reason: Reason = None) -> None:
    """End a bot's token and its NATS password, and the connections that use them.

    Parameters
    ----------
    only_token
        Keep its NATS password.
    """
    from tenthousand.runtime.fault import Fault
    from tenthousand.runtime.settings import read_settings
    from tenthousand_cli.operating import credentials

    # If only one of the two is set, the other must not come from a `tenk up` that runs here.
    given = read_settings()
    only_database = given.database_url is not None and given.nats_users_path is None
    only_users_file = given.nats_users_path is not None and given.database_url is None
    has_user = not (only_token or only_database) and credentials.has_user("bot", name)
    if has_user or (only_users_file and not only_token):
        credentials.revoke("bot", name)
        try:
            if only_users_file:
                raise Fault("Set TENK_DATABASE_URL to end it.")
            await _revoke_token(name, reason)
        except Fault as fault:
            print(f"If {name} has a token too, that still works. {fault}", file=sys.stderr)
        return
    unseen = "" if only_token or not only_database else _NO_USERS_FILE
    if not await _revoke_token(name, reason):
        raise Fault(f"There is no bot {name!r} with a token. {unseen}".rstrip())
    if unseen:
        print(unseen, file=sys.stderr)


async def _revoke_token(name: str, reason: str | None) -> bool:
    from tenthousand_cli.connections import operators_name

    async with _bot_tokens() as issued:
        return await issued.revoke(name, by=operators_name(), reason=reason)


@asynccontextmanager
async def _bot_tokens() -> AsyncIterator["BotTokens"]:
    from tenthousand.app.bot_tokens import BotTokens
    from tenthousand.runtime.clock import system_clock
    from tenthousand_cli.connections import operators_database

    async with operators_database() as database:
        yield BotTokens(database, system_clock)
