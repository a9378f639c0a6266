"""The guests that this user has been."""

from contextlib import suppress

import msgspec

from tenthousand.runtime.files import write_private
from tenthousand_cli.discovery import state_folder


class Remembered(msgspec.Struct):
    url: str
    name: str
    token: str


def remembered_at(url: str) -> list[Remembered]:
    return [each for each in _read() if each.url == url]


def recall(url: str, name: str | None) -> Remembered | None:
    """The guest of that name at this gateway, or with no name the one who played last."""
    return next((each for each in remembered_at(url) if name in (None, each.name)), None)


def remember(guest: Remembered) -> None:
    others = [each for each in _read() if (each.url, each.name) != (guest.url, guest.name)]
    with suppress(OSError):  # a game can be played without a home folder, only not resumed
        state_folder().mkdir(parents=True, exist_ok=True)
        text = msgspec.json.encode([guest, *others]).decode()
        write_private(state_folder() / "guests.json", text)


def _read() -> list[Remembered]:
    try:
        stored = (state_folder() / "guests.json").read_bytes()
        return msgspec.json.decode(stored, type=list[Remembered])
    except (OSError, msgspec.DecodeError):
        return []
