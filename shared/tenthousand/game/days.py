"""The calendar of Today's game. A day is its UTC date as text, such as 2026-03-01."""

import re
from datetime import UTC, date, datetime, tzinfo

from tenthousand.game.times import to_ms, to_text

DAY_MS = 86_400_000
# A game begun just before midnight has this long to finish.
SEALED_AFTER_MS = 2 * 3_600_000

_DAY = re.compile("2[0-9]{3}-[0-9]{2}-[0-9]{2}")


def day_at(ms: int) -> str:
    return to_text(ms)[:10]


def opens_ms(day: str) -> int:
    return to_ms(f"{day}T00:00:00Z")


def reveal_ms(day: str) -> int:
    return opens_ms(day) + DAY_MS + SEALED_AFTER_MS


def reveal_in_words(day: str, zone: tzinfo | None) -> str:
    """Such as "02:00 on 2 March". A zone of None is this machine's."""
    moment = datetime.fromtimestamp(reveal_ms(day) / 1000, UTC).astimezone(zone)
    return f"{moment:%H:%M} on {moment.day} {moment:%B}"


def day_before(day: str) -> str:
    return day_at(opens_ms(day) - DAY_MS)


def is_day(text: str) -> bool:
    try:
        return bool(_DAY.fullmatch(text) and date.fromisoformat(text))
    except ValueError:
        return False
