"""One JSON object a line, on standard error."""

import logging
import sys

import structlog
from structlog.typing import FilteringBoundLogger, Processor

log: FilteringBoundLogger = structlog.get_logger()


def log_about(**ids: str | None) -> None:
    """Put these, and no others, on each line of this task and of the tasks that it starts."""
    structlog.contextvars.clear_contextvars()
    structlog.contextvars.bind_contextvars(**{key: each for key, each in ids.items() if each})


def configure_logs(level: str) -> None:
    steps: list[Processor] = [
        structlog.contextvars.merge_contextvars,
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
    libraries = logging.StreamHandler()
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *steps]
        )
    )
    # Below warnings, libraries log frames and query parameters.
    logging.basicConfig(handlers=[libraries], level=logging.WARNING, force=True)
