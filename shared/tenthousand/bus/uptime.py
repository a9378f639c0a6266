"""An outage costs nobody a turn: no deadline is enforced until a grace period after it.

The gateways' heartbeats show that players can reach this worker, through NATS. An unbroken lease
shows that the worker can reach Postgres.

The worker does not know which gateway a player uses, so a break in the heartbeats of any one
gateway is an outage for every table. It lasts until the gateways stop reporting that clients are
reconnecting. Any user can cause such reports, so they count only for a short time after a break,
which no user can cause.
"""

import time
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from tenthousand.game.deadlines import Deadline
from tenthousand.runtime.clock import Clock

GATEWAY_HEARTBEAT_S = 0.5
# A longer time with no heartbeat counts as an outage.
MAX_HEARTBEAT_GAP_S = 5
# A gateway can vanish without closing its sockets. A client gives up on it after 11 s of silence,
# and pauses briefly before it connects again.
NOTICE_LOSS_MS = 12_000
# Reconnections prolong an outage for at most this long after a break.
MAX_RECONNECTING_MS = 60_000


class Heartbeat(msgspec.Struct, frozen=True):
    gateway: str  # new for each process
    number: int  # a gap shows that Postgres or NATS was away, however briefly
    reconnecting: bool  # since the last heartbeat, a client has resumed, waited or been refused


decode_heartbeat = msgspec.msgpack.Decoder(Heartbeat).decode


class _Heard(NamedTuple):
    """A gateway's last heartbeat."""

    number: int
    at_ms: int
    at_s: float  # on the monotonic clock


class Uptime:
    def __init__(self, clock: Clock, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._monotonic = monotonic
        self._gateways: dict[str, _Heard] = {}
        self._since_ms = 0
        self._break_ended_ms = 0
        self._players_back_ms = 0

    def record_heartbeat(self, heartbeat: Heartbeat) -> None:
        now_ms, last = self._clock(), self._gateways.get(heartbeat.gateway)
        if self._all_silent():
            self._since_ms = now_ms
        if last is None or self._is_silent(last) or heartbeat.number > last.number + 1:
            self._break_ended_ms = self._players_back_ms = now_ms
            self._forget_gateways(heard_before_ms=now_ms - MAX_RECONNECTING_MS)
        self._gateways[heartbeat.gateway] = _Heard(heartbeat.number, now_ms, self._monotonic())
        break_ms = max([self._break_ended_ms, *self._lost_at_ms()])
        if heartbeat.reconnecting and now_ms <= break_ms + MAX_RECONNECTING_MS:
            self._players_back_ms = now_ms

    def served_since_ms(self) -> int:
        """Since when some gateway has served. That is all that a client without a socket needs."""
        return self._clock() if self._all_silent() else self._since_ms

    def put_off_until(self, deadline: Deadline, held_since_ms: int) -> int | None:
        """When to look at this deadline again, or None if it may be enforced now."""
        now_ms = self._clock()
        noticed_ms = (at_ms + NOTICE_LOSS_MS for at_ms in self._lost_at_ms())
        since_ms = max(self.served_since_ms(), held_since_ms, self._players_back_ms, *noticed_ms)
        due_ms = max(deadline.at_ms, since_ms + deadline.grace_ms)
        if now_ms < due_ms:
            return due_ms
        # A gateway may have failed just before the deadline. Only a later heartbeat rules that out.
        heard_ms = (last.at_ms for last in self._gateways.values() if not self._is_silent(last))
        if min(heard_ms, default=0) < due_ms:
            return now_ms + int(GATEWAY_HEARTBEAT_S * 500)
        return None

    def _lost_at_ms(self) -> list[int]:
        return [last.at_ms for last in self._gateways.values() if self._is_silent(last)]

    def _all_silent(self) -> bool:
        return all(map(self._is_silent, self._gateways.values()))

    def _is_silent(self, last: _Heard) -> bool:
        return self._monotonic() - last.at_s > MAX_HEARTBEAT_GAP_S

    def _forget_gateways(self, heard_before_ms: int) -> None:
        self._gateways = {
            gateway: last
            for gateway, last in self._gateways.items()
            if last.at_ms >= heard_before_ms
        }
