"""How many of something are open at once, in all and from each address. Nothing waits its turn."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from tenthousand.refusal import Refusal
from tenthousand_gateway.limits import Capacity

RETRY_MS = 1_000


class Headcount:
    def __init__(self, capacity: Capacity, *, by_address: bool) -> None:
        self._capacity = capacity
        self._by_address = by_address
        self._in_all = 0
        self._from: Counter[str] = Counter()

    @contextmanager
    def place(self, address: str) -> Iterator[None]:
        with self.share_of(address), self.share_of_all():
            yield

    @contextmanager
    def share_of(self, address: str) -> Iterator[None]:
        if self._by_address and self._from[address] >= self._capacity.an_address:
            detail = f"Too many {self._capacity.of} from this address. Try again in a moment."
            raise Refusal("rate_limited", detail, retry_after_ms=RETRY_MS)
        self._from[address] += 1
        try:
            yield
        finally:
            self._from[address] -= 1
            if not self._from[address]:
                del self._from[address]

    @contextmanager
    def share_of_all(self) -> Iterator[None]:
        if self._in_all >= self._capacity.in_all:
            detail = f"The service has too many {self._capacity.of}. Try again in a moment."
            raise Refusal("unavailable", detail)
        self._in_all += 1
        try:
            yield
        finally:
            self._in_all -= 1
