"""Times are whole milliseconds since 1970 in the code, and RFC 3339 text in JSON."""

from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def to_text(ms: int) -> str:
    return (_EPOCH + ms * _MILLISECOND).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def to_ms(text: str) -> int:
    return (datetime.fromisoformat(text) - _EPOCH) // _MILLISECOND


def optional_text(ms: int | None) -> str | None:
    return None if ms is None else to_text(ms)


def optional_ms(text: str | None) -> int | None:
    return None if text is None else to_ms(text)
