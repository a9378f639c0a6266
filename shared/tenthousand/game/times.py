"""Times are whole milliseconds since 1970 in the code, and RFC 3339 text in JSON."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def to_text(ms: int) -> str:
    return f"{_whole_seconds(ms // 1000)}.{ms % 1000:03}Z"


# A move formats about four times, all close to now, so most calls hit the cache.
@lru_cache(maxsize=1_024)
def _whole_seconds(seconds: int) -> str:
    return (_EPOCH + timedelta(seconds=seconds)).isoformat().removesuffix("+00:00")


def to_ms(text: str) -> int:
    return (datetime.fromisoformat(text) - _EPOCH) // _MILLISECOND


def optional_text(ms: int | None) -> str | None:
    return None if ms is None else to_text(ms)


def optional_ms(text: str | None) -> int | None:
    return None if text is None else to_ms(text)
