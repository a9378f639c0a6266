"""Count how long commands take, and log the slow ones with where their time went."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Iterator
from contextvars import Context
from operator import itemgetter
from typing import NamedTuple

from msgspec.structs import astuple

from tenthousand.bus.messages import GuestCommand, OwnerTimes
from tenthousand.bus.owners import AttemptTimes
from tenthousand.bus.reports import wait_bucket
from tenthousand.runtime.logs import log

MAX_LINES = 20  # in each window
WINDOW_S = 10
# The owner gives up on Postgres just after the gateway gives up on the owner, and then says why.
AWAIT_OWNER_S = 2

_AT_OWNER = ("queued", "load", "decide", "commit")  # in the order of `OwnerTimes`
PARTS = ("token", "gateway", "transit", *_AT_OWNER, "retries", "unanswered")
_UNKNOWN = OwnerTimes(0, 0, 0, 0)


class Timeline(NamedTuple):
    """One command's steps, on this gateway's monotonic clock."""

    admitted_s: float | None  # None on a socket
    asked_s: float
    attempts: list[AttemptTimes]

    @property
    def began_s(self) -> float:
        return self.admitted_s or self.asked_s


class CommandTimes:
    def __init__(self, slow_ms: int) -> None:
        self._slow_s = slow_ms / 1000
        self._waits: Counter[int] = Counter()
        self._slow_in_window = 0
        self._slowest_left_out_s = 0.0

    def take_waits(self) -> dict[int, int]:
        waits, self._waits = self._waits, Counter()
        return waits

    def record(self, command: GuestCommand, outcome: str, timeline: Timeline) -> None:
        total_s = time.monotonic() - timeline.began_s
        self._waits[wait_bucket(total_s)] += 1
        if total_s <= self._slow_s and outcome != "unavailable":
            return
        call_later = asyncio.get_running_loop().call_later
        self._slow_in_window += 1
        if self._slow_in_window == 1:
            # An empty context keeps this request's table out of the window's log line.
            call_later(WINDOW_S, self._end_window, context=Context())
        if self._slow_in_window > MAX_LINES:
            self._slowest_left_out_s = max(self._slowest_left_out_s, total_s)
        elif outcome in ("unavailable", "cancelled"):
            call_later(AWAIT_OWNER_S, _log_slow_move, command, outcome, timeline, total_s)
        else:
            _log_slow_move(command, outcome, timeline, total_s)

    def _end_window(self) -> None:
        if (count := self._slow_in_window - MAX_LINES) > 0:
            slowest_ms = _ms(self._slowest_left_out_s)
            log.warning("slow_moves_left_out", count=count, slowest_ms=slowest_ms)
        self._slow_in_window, self._slowest_left_out_s = 0, 0


def split_time(timeline: Timeline, total_s: float) -> dict[str, float]:
    """The seconds of each of `PARTS`. They add up to the total, even if an answer came after it."""
    spent = dict.fromkeys(PARTS, 0.0)
    left_s = total_s
    for part, seconds in _steps(timeline):
        taken_s = min(max(seconds, 0), left_s)
        spent[part] += taken_s
        left_s -= taken_s
    return spent


def _steps(timeline: Timeline) -> Iterator[tuple[str, float]]:
    """Follow the attempt whose answer took longest, since its repeats only waited behind it.

    The last step takes all the time that is left.
    """
    yield "token", timeline.asked_s - timeline.began_s
    answered = [
        (attempt.answered_s - attempt.sent_s, attempt.sent_s, attempt)
        for attempt in timeline.attempts
        if attempt.answered_s and attempt.sent_s
    ]
    if not answered:
        yield "unanswered", math.inf
        return
    round_trip_s, sent_s, main = max(answered, key=itemgetter(0))
    yield "gateway" if main is timeline.attempts[0] else "retries", main.began_s - timeline.asked_s
    yield "gateway", sent_s - main.began_s
    at_owner = astuple(main.at_owner or _UNKNOWN)
    yield from zip(_AT_OWNER, at_owner, strict=True)
    yield "transit", round_trip_s - sum(at_owner)
    yield "gateway" if main is timeline.attempts[-1] else "retries", math.inf


def _log_slow_move(command: GuestCommand, outcome: str, timeline: Timeline, total_s: float) -> None:
    spent = split_time(timeline, total_s)
    log.warning(
        "slow_move",
        table=command.table,
        command=command.id,
        outcome=outcome,
        total_ms=_ms(total_s),
        mostly=max(spent, key=spent.__getitem__),
        attempts=sum(attempt.sent_s is not None for attempt in timeline.attempts),
        **{f"{part}_ms": _ms(seconds) for part, seconds in spent.items()},
    )


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 1)
