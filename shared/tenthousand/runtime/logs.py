"""One JSON object a line, on standard error."""

import logging
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from contextvars import ContextVar
from typing import TextIO, cast

import structlog
from structlog.typing import EventDict, FilteringBoundLogger, Processor

log: FilteringBoundLogger = structlog.get_logger()
_level = logging.getLogger("tenthousand")

# structlog's own context variables would copy the whole context for every request.
_about: ContextVar[Mapping[str, str | None]] = ContextVar("about")


def log_about(**ids: str | None) -> None:
    """Add these ids to every log line of this task, and of the tasks that it starts."""
    _about.set(ids)


def debugging() -> bool:
    """A move checks this first, since even a `log.debug` that writes nothing takes time."""
    return _level.isEnabledFor(logging.DEBUG)


def _add_ids(_logger: object, _method: str, line: EventDict) -> EventDict:
    return {**{key: each for key, each in _about.get({}).items() if each}, **line}


class _LossyStderr:
    """Drops what cannot be written, so that a full disk or a closed pipe never stops a service.

    It has no buffer, since Python exits with an error if it cannot flush that of `sys.stderr`.
    """

    def __init__(self) -> None:
        self._in_mid_line = False

    def write(self, line: str) -> None:
        if sys.stderr is None:  # the process started without one, so descriptor 2 may be a socket
            return
        left = b"\n" * self._in_mid_line + line.encode(errors="backslashreplace")
        with suppress(OSError):
            while left:
                count = os.write(2, left)
                self._in_mid_line, left = not left[:count].endswith(b"\n"), left[count:]

    def flush(self) -> None:
        pass


def configure_logs(level: str) -> None:
    stderr = cast(TextIO, _LossyStderr())
    steps: list[Processor] = [
        _add_ids,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        # Tracebacks stay plain, since richer ones show local variables such as seeds and tokens.
        structlog.processors.format_exc_info,
        structlog.processors.JSONRenderer(),
    ]
    structlog.configure(
        processors=steps,
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(stderr),
    )
    _level.setLevel(level.upper())
    libraries = logging.StreamHandler(stderr)
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *steps]
        )
    )
    # Libraries log only warnings, since their lower levels show frames and query parameters.
    logging.basicConfig(handlers=[libraries], level=logging.WARNING, force=True)
