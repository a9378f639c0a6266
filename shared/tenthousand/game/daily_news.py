"""The scheduler's announcements about each day's seed."""

from msgspec import Struct


class DayOpened(Struct, frozen=True):
    """Today's game has begun. `commitment` is the SHA-256 of the day's seed."""

    day: str
    commitment: str


class DayRevealed(DayOpened, frozen=True):
    """A day's seed is public, and its tables are no longer sealed."""

    seed: str
