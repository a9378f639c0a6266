"""Limit how many things are open at once, in total and per address. The excess is never queued."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from tenthousand.refusal import Refusal
from tenthousand_gateway.limits import Capacity

RETRY_AFTER_MS = 1_000


class ConcurrencyLimit:
    def __init__(self, capacity: Capacity, *, by_address: bool) -> None:
        self._capacity = capacity
        self._by_address = by_address
        self._total = 0
        self._per_address: Counter[str] = Counter()

    @contextmanager
    def slot(self, address: str) -> Iterator[None]:
        with self.address_slot(address), self.total_slot():
            yield

    @contextmanager
    def address_slot(self, address: str) -> Iterator[None]:
        if self._by_address and self._per_address[address] >= self._capacity.per_address:
            detail = f"Too many {self._capacity.label} from this address. Try again in a moment."
            raise Refusal("rate_limited", detail, retry_after_ms=RETRY_AFTER_MS)
        self._per_address[address] += 1
        try:
            yield
        finally:
            self._per_address[address] -= 1
            if not self._per_address[address]:
                del self._per_address[address]

    @contextmanager
    def total_slot(self) -> Iterator[None]:
        if self._total >= self._capacity.total:
            detail = f"The service has too many {self._capacity.label}. Try again in a moment."
            raise Refusal("unavailable", detail)
        self._total += 1
        try:
            yield
        finally:
            self._total -= 1
