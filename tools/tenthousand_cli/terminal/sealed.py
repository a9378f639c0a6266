"""Tell a player, in their own time zone, when a day's dice and games stop being secret."""

from collections.abc import Iterator
from contextlib import contextmanager

from tenthousand.game.days import reveal_in_words
from tenthousand.refusal import Refusal


def local_reveal(day: str) -> str:
    return f"{reveal_in_words(day, None)}, your time"


@contextmanager
def explaining_seal(day: str | None, refused: str) -> Iterator[None]:
    """Reword a `sealed` refusal as `refused`, the local time, and a way to play."""
    try:
        yield
    except Refusal as refusal:
        if refusal.code != "sealed" or day is None:
            raise
        way_on = "To play today's game: tenk play --today"
        raise Refusal("sealed", f"{refused} until {local_reveal(day)}. {way_on}") from None
