"""Kill a private NATS that runs but no longer stores events, so that `tenk up` starts it again.

JetStream does not recover from a write to a full disk. In NATS 2.9 it hangs. In 2.15 the stream
answers questions as before but takes no message, so only the disk tells that a restart is needed.
"""

import asyncio
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nats.errors import Error as NatsError

from tenthousand.bus.connection import connect
from tenthousand.bus.streams import ensure_streams
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings
from tenthousand_cli.stack.child import Child

POLL_S = 0.2
CHECK_INTERVAL_S = 5
TIMEOUT_S = 3
MAX_UNANSWERED = 3
# A disk with less counts as full. Postgres takes this much at once, and frees it if that fails.
MIN_FREE_BYTES = 16 * 1024**2


class NatsWatchdog:
    def __init__(self, server: Child, settings: Settings, store: Path) -> None:
        self._server = server
        self._settings = settings
        self._store = store
        self._was_full = False
        self._next_check_s = 0.0
        self._unanswered = 0
        self._answering_pid = server.pid

    @contextmanager
    def running(self, say: Callable[[str], None]) -> Iterator[None]:
        """It has a thread, so that waiting for NATS delays no other child's restart."""
        stop = threading.Event()

        def watch() -> None:
            while not stop.wait(POLL_S):
                if (reason := self.why_restart(time.monotonic())) and not stop.is_set():
                    say(f"Restarting NATS, because {reason}.")
                    self._server.kill()

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def why_restart(self, now_s: float) -> str | None:
        if self._is_full():  # NATS could not start, or would start with no room for its streams
            self._was_full, self._next_check_s = True, now_s + CHECK_INTERVAL_S
        if now_s < self._next_check_s:
            return None
        self._next_check_s = now_s + CHECK_INTERVAL_S
        if self._was_full:
            self._was_full = False
            return "its disk was full"
        pid = self._server.pid
        if asyncio.run(self._answers()):
            self._answering_pid, self._unanswered = pid, 0
        elif pid == self._answering_pid:  # a new process may need long to read its streams
            self._unanswered += 1
        if self._unanswered < MAX_UNANSWERED:
            return None
        self._unanswered = 0
        return "JetStream does not answer"

    def _is_full(self) -> bool:
        with suppress(OSError):
            return shutil.disk_usage(self._store).free < MIN_FREE_BYTES
        return False

    async def _answers(self) -> bool:
        try:
            async with connect(self._settings, "up", connect_s=TIMEOUT_S) as nats:
                # After a start on a fuller disk, NATS 2.9 leaves out streams that no longer fit.
                await ensure_streams(nats.jetstream(timeout=TIMEOUT_S), replicas=None)
        except (Fault, NatsError):
            return False
        return True
