"""Who may see what. Until its reveal, only its player and operators may see a daily table."""

import hmac
from datetime import UTC

from pydantic import SecretStr

from tenthousand.app.guests import Guests
from tenthousand.game.days import reveal_in_words, reveal_ms
from tenthousand.game.identifiers import daily_table_id, day_of_table
from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand.store import guests, staff
from tenthousand.store.database import Database


class Access:
    def __init__(
        self, database: Database, clock: Clock, guests: Guests, operator_token: SecretStr | None
    ) -> None:
        self._database = database
        self._clock = clock
        self._guests = guests
        self._operator_token = operator_token

    async def named_operator(self, token: str) -> str:
        """The operator's name. `TENK_OPERATOR_TOKEN` has none, and can change nothing."""
        if (name := await self._name_of_operator(token)) is None:
            detail = "This needs a token from `tenk admin operator add` that is not revoked."
            raise Refusal("unauthenticated", detail)
        return name

    async def is_operator(self, token: str | None) -> bool:
        """Whether the token may read everything: a named operator's, or `TENK_OPERATOR_TOKEN`."""
        if not token:
            return False
        if self._operator_token and _same(token, self._operator_token.get_secret_value()):
            return True
        return await self._name_of_operator(token) is not None

    async def optional_guest(self, token: str | None) -> str | None:
        """The guest's id, or None for an operator or no token. An unknown token is refused."""
        if token is None or await self.is_operator(token):
            return None
        return (await self._guests.identify(token)).id

    async def check_table(self, table: str, token: str | None) -> None:
        """Refuse a sealed table. The answer is the same whether or not the table exists."""
        day = day_of_table(table)
        if day is None or self._clock() >= reveal_ms(day) or await self.is_operator(token):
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
        is_operator = await self.is_operator(token)
        if not (is_operator or await staff.name_with(self._database, "auditor", token)):
            raise Refusal("unauthenticated", "This token belongs to no auditor.")

    async def _name_of_operator(self, token: str) -> str | None:
        if not token.startswith("operator-"):  # so a guest's token costs no query here
            return None
        return await staff.name_with(self._database, "operator", token)


def sealed(day: str) -> Refusal:
    until = reveal_in_words(day, UTC)
    return Refusal("sealed", f"Only its player can see this game until {until}, UTC.")


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(*(text.encode(errors="replace") for text in (one, other)))
