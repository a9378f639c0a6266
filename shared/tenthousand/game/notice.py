"""What operators tell all players."""

from msgspec import Struct


class Notice(Struct, frozen=True):
    """`message` is null if there is no notice. While `closed`, no new table can be opened."""

    message: str | None
    closed: bool


NO_NOTICE = Notice(None, closed=False)
