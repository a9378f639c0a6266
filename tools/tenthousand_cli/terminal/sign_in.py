"""Choose the guest that a command acts as. The guests that this user has played as are saved."""

import os
from contextlib import suppress

import msgspec
from rich.console import Console

from tenthousand.client import Client, Identity
from tenthousand.game.identifiers import daily_table_id, day_of_table
from tenthousand.refusal import Refusal
from tenthousand.runtime.files import write_private
from tenthousand_cli.discovery import state_folder
from tenthousand_cli.terminal.prompts import ask, warn


class SavedGuest(msgspec.Struct):
    url: str
    name: str
    token: str


async def sign_in(console: Console, gateway: Client, name: str | None, *, sure: bool) -> Identity:
    """With no name, use the last guest if `sure`, and otherwise offer that name in a prompt."""
    if token := os.environ.get("TENK_TOKEN"):
        return await gateway.return_as(token)
    if name is not None:
        return await _guest_named(gateway, name)
    last = await sign_in_if_saved(gateway, None)
    if last and sure:
        return last
    while True:
        try:
            name = ask(console, "Your name?", last.name if last else "Player")
            return last if last and name == last.name else await _guest_named(gateway, name)
        except Refusal as refusal:
            warn(console, refusal)


async def sign_in_if_saved(gateway: Client, name: str | None) -> Identity | None:
    if known := _saved_guest(gateway.url, name):
        try:
            return await gateway.return_as(known.token)
        except Refusal as refusal:
            # The token stays saved, because the service may only be running on other data for now.
            if refusal.code != "unauthenticated":
                raise
    return None


def authorize_daily_table(gateway: Client, table: str) -> None:
    """A daily table is sealed, so use TENK_TOKEN or its player's saved token, if there is one."""
    if (day := day_of_table(table)) and gateway.guest is None:
        tokens = [guest.token for guest in _saved_guests(gateway.url)]
        players = [token for token in tokens if daily_table_id(day, token) == table]
        # A table that was opened on another device has another token's id, so try the last guest.
        if token := os.environ.get("TENK_TOKEN") or next(iter(players + tokens), None):
            gateway.guest = Identity("", "", token)


async def _guest_named(gateway: Client, name: str) -> Identity:
    return await sign_in_if_saved(gateway, name.strip()) or await gateway.become_guest(name)


def _saved_guests(url: str) -> list[SavedGuest]:
    return [each for each in _read_guests() if each.url == url]


def _saved_guest(url: str, name: str | None) -> SavedGuest | None:
    """The guest of that name at this gateway, or with no name the one who played last."""
    return next((each for each in _saved_guests(url) if name in (None, each.name)), None)


def save_guest(guest: SavedGuest) -> None:
    _write_guests([guest, *(each for each in _read_guests() if each.token != guest.token)])


def forget_guest(token: str) -> None:
    _write_guests([each for each in _read_guests() if each.token != token])


def _write_guests(guests: list[SavedGuest]) -> None:
    with suppress(OSError):  # with no home folder a game still works, but cannot be resumed
        state_folder().mkdir(parents=True, exist_ok=True)
        write_private(state_folder() / "guests.json", msgspec.json.encode(guests).decode())


def _read_guests() -> list[SavedGuest]:
    try:
        stored = (state_folder() / "guests.json").read_bytes()
        return msgspec.json.decode(stored, type=list[SavedGuest])
    except (OSError, msgspec.DecodeError):
        return []
