"""The guests that this user has played as, saved with their tokens."""

from contextlib import suppress

import msgspec

from tenthousand.runtime.files import write_private
from tenthousand_cli.discovery import state_folder


class SavedGuest(msgspec.Struct):
    url: str
    name: str
    token: str


def saved_guests(url: str) -> list[SavedGuest]:
    return [each for each in _read() if each.url == url]


def saved_guest(url: str, name: str | None) -> SavedGuest | None:
    """The guest of that name at this gateway, or with no name the one who played last."""
    return next((each for each in saved_guests(url) if name in (None, each.name)), None)


def save_guest(guest: SavedGuest) -> None:
    others = [each for each in _read() if (each.url, each.name) != (guest.url, guest.name)]
    with suppress(OSError):  # with no home folder a game still works, but cannot be resumed
        state_folder().mkdir(parents=True, exist_ok=True)
        text = msgspec.json.encode([guest, *others]).decode()
        write_private(state_folder() / "guests.json", text)


def _read() -> list[SavedGuest]:
    try:
        stored = (state_folder() / "guests.json").read_bytes()
        return msgspec.json.decode(stored, type=list[SavedGuest])
    except (OSError, msgspec.DecodeError):
        return []
