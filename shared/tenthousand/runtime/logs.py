"""One JSON object a line, on standard error."""

import logging
import sys
from collections.abc import Mapping
from contextvars import ContextVar

import structlog
from structlog.typing import EventDict, FilteringBoundLogger, Processor

log: FilteringBoundLogger = structlog.get_logger()
_level = logging.getLogger("tenthousand")

# One variable, since structlog's own would copy the whole context for every command.
_about: ContextVar[Mapping[str, str | None]] = ContextVar("about")


def log_about(**ids: str | None) -> None:
    """Put these, and no others, on each line of this task and of the tasks that it starts."""
    _about.set(ids)


def debugging() -> bool:
    """For the path of a move, where even a `log.debug` that writes nothing costs too much."""
    return _level.isEnabledFor(logging.DEBUG)


def _add_ids(_logger: object, _method: str, line: EventDict) -> EventDict:
    return {**{key: each for key, each in _about.get({}).items() if each}, **line}


def configure_logs(level: str) -> None:
    steps: list[Processor] = [
        _add_ids,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        # The plain form, since richer tracebacks show local variables, and so seeds and tokens.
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
    # Below warnings, libraries log frames and query parameters.
    logging.basicConfig(handlers=[libraries], level=logging.WARNING, force=True)
