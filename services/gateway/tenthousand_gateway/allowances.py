"""How often a client may do each thing that costs storage or CPU.

The rate-limiting libraries read the system's clock, and remember any number of clients.
"""

import math
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand_gateway import limits
from tenthousand_gateway.limits import Rate


class Allowance:
    """A token bucket for each client, kept as one number: the time at which it is full again."""

    def __init__(self, rate: Rate, clock: Clock, *, enforced: bool) -> None:
        self._rate = rate
        self._clock = clock
        self._enforced = enforced
        self._whole_ms = rate.at_once * rate.then_every_ms
        self._full_at_ms: OrderedDict[str, int] = OrderedDict()

    def __len__(self) -> int:
        return len(self._full_at_ms)

    def check(self, client: str) -> None:
        """Refuse a client who has nothing left, and take nothing from one who has."""
        if client not in self._full_at_ms:
            return
        now_ms = self._clock()
        # Or a clock that is set back would lock people out for that long.
        full_at_ms = self._full_at_ms[client] = min(
            self._full_at_ms[client], now_ms + self._whole_ms
        )
        self._full_at_ms.move_to_end(client)
        wait_ms = full_at_ms + self._rate.then_every_ms - self._whole_ms - now_ms
        if wait_ms > 0:
            detail = f"Too many {self._rate.of}. Try again in {math.ceil(wait_ms / 1000)} s."
            raise Refusal("rate_limited", detail, retry_after_ms=wait_ms)

    def spend(self, client: str) -> None:
        if not self._enforced:
            return
        self.check(client)
        from_ms = max(self._full_at_ms.get(client, 0), self._clock())
        self._full_at_ms[client] = from_ms + self._rate.then_every_ms
        if len(self._full_at_ms) > limits.MOST_REMEMBERED:
            self._full_at_ms.popitem(last=False)

    @contextmanager
    def spent_on(self, client: str) -> Iterator[None]:
        """Spend on the block, unless it is refused and so certainly did nothing."""
        self.spend(client)
        try:
            yield
        except Refusal as refusal:
            if refusal.code != "unavailable":
                self.give_back(client)
            raise

    def give_back(self, client: str) -> None:
        if client in self._full_at_ms:
            self._full_at_ms[client] -= self._rate.then_every_ms


class Allowances:
    """Each is by address, except for commands."""

    def __init__(self, clock: Clock, *, enforced: bool) -> None:
        self._clock = clock
        self._enforced = enforced
        self.guests = self._of(limits.GUESTS)
        self.tables = self._of(limits.TABLES)
        self.wrong_codes = self._of(limits.WRONG_CODES)
        self.renames = self._of(limits.RENAMES)
        self.advice = self._of(limits.ADVICE)
        self.reviews = self._of(limits.REVIEWS)
        self.qr_codes = self._of(limits.QR_CODES)
        # By guest, since a new HTTP connection costs a client nothing.
        self.http_commands = self._of(limits.COMMANDS)

    def for_one_socket(self) -> Allowance:
        return self._of(limits.COMMANDS)

    def _of(self, rate: Rate) -> Allowance:
        return Allowance(rate, self._clock, enforced=self._enforced)
