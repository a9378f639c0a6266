"""Keep children running."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from tenthousand_cli.stack.child import Child

POLL_S = 0.2
STABLE_AFTER_S = 10
MAX_BACKOFF_S = 5


def supervise(children: Sequence[Child]) -> NoReturn:
    """Restart any child that exits, with a longer delay each time that it exits quickly."""
    started_s = dict.fromkeys(children, float("-inf"))
    backoff_s = dict.fromkeys(children, 0.0)
    while True:
        time.sleep(POLL_S)
        for child in children:
            age_s = time.monotonic() - started_s[child]
            if not child.running and age_s >= backoff_s[child]:
                longer_s = min(2 * backoff_s[child], MAX_BACKOFF_S)
                backoff_s[child] = POLL_S if age_s > STABLE_AFTER_S else longer_s
                started_s[child] = time.monotonic()
                child.start()
                say(f"{child.name} stopped, and was started again. Its log is {child.log}")


def say(line: str) -> None:
    with suppress(OSError):  # the terminal may be gone, and games go on without it
        print(line, flush=True)
