"""Who may see what. Until its reveal, only its player and operators may see a daily table."""

import hmac
from datetime import UTC

from pydantic import SecretStr

from tenthousand.app.guests import Guests
from tenthousand.game.days import reveal_in_words, reveal_ms
from tenthousand.game.identifiers import daily_table_id, day_of_table
from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand.store import auditors, guests
from tenthousand.store.database import Database


class Access:
    def __init__(
        self, database: Database, clock: Clock, guests: Guests, operator_token: SecretStr | None
    ) -> None:
        self._database = database
        self._clock = clock
        self._guests = guests
        self._operator_token = operator_token

    def is_operator(self, token: str | None) -> bool:
        secret = self._operator_token
        return bool(token and secret and _same(token, secret.get_secret_value()))

    async def optional_guest(self, token: str | None) -> str | None:
        """The guest's id, or None for an operator or no token. An unknown token is refused."""
        if token is None or self.is_operator(token):
            return None
        return (await self._guests.identify(token)).id

    async def check_table(self, table: str, token: str | None) -> None:
        """Refuse a sealed table. The answer is the same whether or not the table exists."""
        day = day_of_table(table)
        if day is None or self._clock() >= reveal_ms(day) or self.is_operator(token):
            return
        if token is None:
            raise sealed(day)
        if _same(table, daily_table_id(day, token)):
            await self._guests.identify(token)  # an erased guest's token no longer counts
        # The guest may have opened the table on another device, with another token.
        elif not _same(table, await guests.daily_table_of(self._database, token, day) or ""):
            raise sealed(day)

    async def check_search(self, token: str) -> None:
        """Only auditors and operators may search all games."""
        if not (self.is_operator(token) or await auditors.is_auditor(self._database, token)):
            raise Refusal("unauthenticated", "This token belongs to no auditor.")


def sealed(day: str) -> Refusal:
    until = reveal_in_words(day, UTC)
    return Refusal("sealed", f"Only its player can see this game until {until}, UTC.")


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(*(text.encode(errors="replace") for text in (one, other)))
