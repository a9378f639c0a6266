"""Which guest a command speaks as."""

import os

from rich.console import Console

from tenthousand.client.gateway import Gateway
from tenthousand.client.requests import Identity
from tenthousand.game.identifiers import daily_table_id, day_of_table
from tenthousand.refusal import Refusal
from tenthousand_cli.terminal.prompts import ask, warn
from tenthousand_cli.terminal.saved_guests import saved_guest, saved_guests


async def sign_in(console: Console, gateway: Gateway, name: str | None, *, sure: bool) -> Identity:
    """Unless `sure`, the guest who played last is only offered."""
    if token := os.environ.get("TENK_TOKEN"):
        return await gateway.return_as(token)
    if name is not None:
        return await _guest_named(gateway, name)
    last = saved_guest(gateway.url, None)
    if last and sure:
        return await _guest_named(gateway, last.name)
    while True:
        try:
            name = ask(console, "Your name?", last.name if last else "Player")
            return await _guest_named(gateway, name)
        except Refusal as refusal:
            warn(console, refusal)


async def sign_in_if_saved(gateway: Gateway, name: str | None) -> Identity | None:
    if known := saved_guest(gateway.url, name):
        try:
            return await gateway.return_as(known.token)
        except Refusal as refusal:
            if refusal.code != "unauthenticated":  # which means that the server started afresh
                raise
    return None


def authorize_daily_table(gateway: Gateway, table: str) -> None:
    """For a daily table, speak as an operator or as its player, if this user is either."""
    if (day := day_of_table(table)) and gateway.guest is None:
        tokens = (guest.token for guest in saved_guests(gateway.url))
        players = (token for token in tokens if daily_table_id(day, token) == table)
        if token := os.environ.get("TENK_TOKEN") or next(players, None):
            gateway.guest = Identity("", "", token)


async def _guest_named(gateway: Gateway, name: str) -> Identity:
    return await sign_in_if_saved(gateway, name.strip()) or await gateway.become_guest(name)
