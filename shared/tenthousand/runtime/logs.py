"""One JSON object a line, on standard error."""

import logging
import sys
from collections.abc import Mapping
from contextvars import ContextVar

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


def configure_logs(level: str) -> None:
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
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
    _level.setLevel(level.upper())
    libraries = logging.StreamHandler()
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *steps]
        )
    )
    # Libraries log only warnings, since their lower levels show frames and query parameters.
    logging.basicConfig(handlers=[libraries], level=logging.WARNING, force=True)
