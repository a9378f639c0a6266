"""How many of something are open at once, in all and from each address. Nothing waits its turn."""

from collections import Counter
from dataclasses import dataclass

from tenthousand.refusal import Refusal
from tenthousand_gateway.limits import Capacity

RETRY_MS = 1_000


class Headcount:
    def __init__(self, capacity: Capacity, *, by_address: bool) -> None:
        self._capacity = capacity
        self._by_address = by_address
        self._in_all = 0
        self._from: Counter[str | None] = Counter()

    def place(self, address: str) -> "_Place":
        return _Place(self, address, in_all=True)

    def share_of(self, address: str) -> "_Place":
        return _Place(self, address, in_all=False)

    def share_of_all(self) -> "_Place":
        return _Place(self, None, in_all=True)

    def enter(self, address: str | None, in_all: bool) -> None:
        counts_address = self._by_address and address is not None
        if counts_address and self._from[address] >= self._capacity.an_address:
            detail = f"Too many {self._capacity.of} from this address. Try again in a moment."
            raise Refusal("rate_limited", detail, retry_after_ms=RETRY_MS)
        if in_all and self._in_all >= self._capacity.in_all:
            detail = f"The service has too many {self._capacity.of}. Try again in a moment."
            raise Refusal("unavailable", detail)
        self._in_all += in_all
        self._from[address] += 1

    def leave(self, address: str | None, in_all: bool) -> None:
        self._in_all -= in_all
        self._from[address] -= 1
        if not self._from[address]:
            self._from.pop(address)


@dataclass(slots=True)
class _Place:
    """Every command takes one, and `contextmanager` would cost it four times as much."""

    count: Headcount
    address: str | None
    in_all: bool

    def __enter__(self) -> None:
        self.count.enter(self.address, self.in_all)

    def __exit__(self, *_: object) -> None:
        self.count.leave(self.address, self.in_all)
