"""Limit the wrong tokens that an address may try as an operator, an auditor or a bot."""

from collections.abc import Iterator
from contextlib import contextmanager

from tenthousand.refusal import Refusal
from tenthousand.store.tokens import token_hash
from tenthousand_gateway.limits.rate_limits import RateLimit


class WrongTokens:
    """Past the limit, a token is refused on those routes without being looked at.

    A token that this gateway has accepted is exempt. Otherwise anyone who shares an operator's
    address could shut that operator out.
    """

    def __init__(self, limit: RateLimit) -> None:
        self._limit = limit
        self._accepted: set[bytes] = set()

    @contextmanager
    def counting(self, address: str, token: str) -> Iterator[None]:
        """The block checks the token, and raises `Refusal` if it is wrong."""
        key = token_hash(token)
        is_exempt, is_wrong = key in self._accepted, False
        if not is_exempt:
            self._limit.spend(address)  # before the check, so that guesses at once all count
        try:
            yield
            self._accepted.add(key)
        except Refusal:
            self._accepted.discard(key)
            is_wrong = True
            raise
        finally:
            if not (is_exempt or is_wrong):
                self._limit.refund(address)
