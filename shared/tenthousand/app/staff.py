"""Issue and revoke the named tokens of operators and auditors."""

import re
import secrets

from msgspec import Struct

from tenthousand.app.actions import new_action
from tenthousand.game.times import to_text
from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand.store import staff
from tenthousand.store.database import Database

Role = staff.Role

_NAME = re.compile(r"[\w.@][\w .@-]{0,63}")


class TokenHolder(Struct, frozen=True):
    name: str
    since: str


class Staff:
    """All those in one role. `by` is the operator who makes a change."""

    def __init__(self, database: Database, clock: Clock, role: Role) -> None:
        self._database = database
        self._clock = clock
        self._role = role

    async def add(self, name: str, *, by: str, reason: str | None = None) -> str:
        """Returns the new token. Only its hash is stored."""
        role = self._role
        if not _NAME.fullmatch(name):
            detail = f"An {role}'s name is up to 64 letters, digits, spaces and . @ -"
            raise Refusal("invalid", detail)
        token = f"{role}-{secrets.token_urlsafe(32)}"
        action = new_action(self._clock, by, f"add_{role}", name, reason)
        if not await staff.add(self._database, role, name, token, action):
            raise Refusal("invalid", f"The {role} {name} has a token. Revoke it to make another.")
        return token

    async def revoke(self, name: str, *, by: str, reason: str | None = None) -> None:
        action = new_action(self._clock, by, f"revoke_{self._role}", name, reason)
        if not (
            _NAME.fullmatch(name) and await staff.remove(self._database, self._role, name, action)
        ):
            raise Refusal("not_found", f"There is no {self._role} {name!r}.")

    async def holders(self) -> list[TokenHolder]:
        created_ms = await staff.created_ms_by_name(self._database, self._role)
        return [TokenHolder(name, to_text(ms)) for name, ms in created_ms.items()]
