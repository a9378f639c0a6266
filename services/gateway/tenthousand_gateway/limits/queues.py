"""Reads and play have separate limits and queues, so that no number of readers delays a move."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import NamedTuple

from tenthousand.store.database import as_read
from tenthousand_gateway import limits
from tenthousand_gateway.limits.concurrency_limit import ConcurrencyLimit
from tenthousand_gateway.limits.rate_limits import RateLimit, RateLimits


class Queue(NamedTuple):
    rate: RateLimit
    slots: ConcurrencyLimit
    in_postgres: Callable[[], AbstractContextManager[None]]  # chooses the queue for a connection

    @contextmanager
    def slot(self, address: str) -> Iterator[None]:
        with self.slots.slot(address), self.in_postgres():
            yield


class Queues:
    def __init__(self, rate_limits: RateLimits, *, by_address: bool) -> None:
        play = ConcurrencyLimit(limits.REQUESTS, by_address=by_address)
        reads = ConcurrencyLimit(limits.READS, by_address=by_address)
        self.play = Queue(rate_limits.play, play, nullcontext)
        self.reads = Queue(rate_limits.reads, reads, as_read)
