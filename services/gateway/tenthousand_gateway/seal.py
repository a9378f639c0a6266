"""Until its day's seed is revealed, a daily table is for its player and operators alone."""

import hmac

from pydantic import SecretStr

from tenthousand.game.days import reveal_ms
from tenthousand.game.identifiers import daily_table_id, day_of_table
from tenthousand.game.times import to_text
from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand_gateway.guests import Guests


class Seal:
    def __init__(self, guests: Guests, clock: Clock, operator_token: SecretStr | None) -> None:
        self._guests = guests
        self._clock = clock
        self._operator_token = operator_token

    def is_operator(self, token: str | None) -> bool:
        secret = self._operator_token
        return bool(token and secret and _same(token, secret.get_secret_value()))

    async def check(self, table: str, token: str | None) -> None:
        """The answer is the same whether or not the table exists."""
        day = day_of_table(table)
        if day is None or self._clock() >= reveal_ms(day) or self.is_operator(token):
            return
        if token is None or not _same(table, daily_table_id(day, token)):
            raise sealed(day)
        await self._guests.identify(token)  # who may have been erased


def sealed(day: str) -> Refusal:
    until = to_text(reveal_ms(day))
    return Refusal("sealed", f"Only its player can see this game until {until}.")


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(*(text.encode(errors="replace") for text in (one, other)))
