"""An outage costs nobody a turn: no deadline is enforced until a grace period after it.

A gateway's heartbeat shows that players can reach this worker, through NATS. An unbroken lease
shows that the worker can reach Postgres.
"""

import time
from collections.abc import Callable

from tenthousand.game.deadlines import Deadline
from tenthousand.runtime.clock import Clock

GATEWAY_HEARTBEAT_S = 0.5
# A longer time with no heartbeat counts as an outage.
MAX_HEARTBEAT_GAP_S = 5


class Uptime:
    def __init__(self, clock: Clock, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._monotonic = monotonic
        self._since_ms = 0
        self._heartbeat_ms = 0
        self._heartbeat_s = float("-inf")

    def record_heartbeat(self) -> None:
        if self._in_outage():
            self._since_ms = self._clock()
        self._heartbeat_ms = self._clock()
        self._heartbeat_s = self._monotonic()

    def served_since_ms(self) -> int:
        return self._clock() if self._in_outage() else self._since_ms

    def put_off_until(self, deadline: Deadline, held_since_ms: int) -> int | None:
        """When to look at this deadline again, or None if it may be enforced now."""
        now_ms = self._clock()
        served_since_ms = max(self.served_since_ms(), held_since_ms)
        due_ms = max(deadline.at_ms, served_since_ms + deadline.grace_ms)
        if now_ms < due_ms:
            return due_ms
        # An outage may have begun just before the deadline. Only a later heartbeat rules that out.
        if self._heartbeat_ms < due_ms:
            return now_ms + int(GATEWAY_HEARTBEAT_S * 500)
        return None

    def _in_outage(self) -> bool:
        return self._monotonic() - self._heartbeat_s > MAX_HEARTBEAT_GAP_S
