"""Issue, check and revoke the tokens that open the bots' socket. A name has at most one."""

import secrets

from tenthousand.app.actions import new_action
from tenthousand.app.staff import TokenHolder
from tenthousand.bus.bots import check_outside_name
from tenthousand.game.identifiers import BOT_NAME
from tenthousand.game.times import to_text
from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand.store import bot_tokens
from tenthousand.store.database import Database


class BotTokens:
    """`by` is the operator who makes a change."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def issue(self, name: str, *, by: str, reason: str | None = None) -> str:
        """Returns a token that replaces any earlier one. Only its hash is stored."""
        check_outside_name(name)
        token = f"bot-{secrets.token_urlsafe(32)}"
        action = new_action(self._clock, by, "issue_bot_token", name, reason)
        await bot_tokens.put(self._database, name, token, action)
        return token

    async def revoke(self, name: str, *, by: str, reason: str | None = None) -> bool:
        """Returns False if the name has no token."""
        if not BOT_NAME.fullmatch(name):
            return False
        action = new_action(self._clock, by, "revoke_bot_token", name, reason)
        return await bot_tokens.remove(self._database, name, action)

    async def holders(self) -> list[TokenHolder]:
        created_ms = await bot_tokens.created_ms_by_name(self._database)
        return [TokenHolder(name, to_text(ms)) for name, ms in created_ms.items()]

    async def identify(self, token: str) -> str:
        """The bot's name."""
        if (name := await bot_tokens.name_with(self._database, token)) is None:
            raise no_such_bot()
        return name


def no_such_bot() -> Refusal:
    detail = "This token belongs to no bot. It may have been revoked or replaced."
    return Refusal("unauthenticated", detail)
