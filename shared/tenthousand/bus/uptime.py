"""An outage costs nobody a turn: a deadline is enforced only after a full grace of service.

A gateway's pulse shows that players can reach this worker, through NATS. An unbroken lease shows
that it can reach Postgres.
"""

import time
from collections.abc import Callable

from tenthousand.bus.messages import GATEWAY_HEARTBEAT_S
from tenthousand.game.deadlines import Deadline
from tenthousand.runtime.clock import Clock

LONGEST_BREAK_S = 5


class Uptime:
    def __init__(self, clock: Clock, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._monotonic = monotonic
        self._since_ms = 0
        self._heard_ms = 0
        self._heard_s = float("-inf")

    def hear_heartbeat(self) -> None:
        if self._broken():
            self._since_ms = self._clock()
        self._heard_ms = self._clock()
        self._heard_s = self._monotonic()

    def served_since_ms(self) -> int:
        return self._clock() if self._broken() else self._since_ms

    def put_off_until(self, deadline: Deadline, held_since_ms: int) -> int | None:
        """When to look at this deadline again, or None if it may be enforced now."""
        now_ms = self._clock()
        served_since_ms = max(self.served_since_ms(), held_since_ms)
        due_ms = max(deadline.at_ms, served_since_ms + deadline.grace_ms)
        if now_ms < due_ms:
            return due_ms
        # An outage that began just before the deadline is not yet long enough to look like one.
        if self._heard_ms < due_ms:
            return now_ms + int(GATEWAY_HEARTBEAT_S * 500)
        return None

    def _broken(self) -> bool:
        return self._monotonic() - self._heard_s > LONGEST_BREAK_S
