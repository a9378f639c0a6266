"""A guest is a secret token on a device, and a display name."""

import secrets
import unicodedata

from msgspec import Struct
from sqlalchemy import bindparam, delete, insert, select, update

from tenthousand.refusal import Refusal, no_such_guest
from tenthousand.runtime.clock import Clock
from tenthousand.store.database import Database
from tenthousand.store.schema import guests
from tenthousand.store.tokens import token_hash

LONGEST_NAME = 32

# These would reorder the text around a name.
_DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
# Letters and symbols that are drawn as nothing.
_BLANK_GLYPHS = "\u115f\u1160\u2800\u3164\uffa0"
_BY_TOKEN = select(guests.c.id, guests.c.name).where(guests.c.token_hash == bindparam("hash"))


class Guest(Struct, frozen=True):
    id: str
    name: str


class Guests:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def create(self, name: str) -> tuple[Guest, str]:
        """A new guest and their token, which is stored only as a hash."""
        guest, token = Guest(secrets.token_hex(12), name), secrets.token_urlsafe(32)
        await self._database.run(
            insert(guests).values(
                id=guest.id, name=guest.name, token_hash=token_hash(token), created_ms=self._clock()
            )
        )
        return guest, token

    async def identify(self, token: str) -> Guest:
        rows = await self._database.run(_BY_TOKEN, {"hash": token_hash(token)})
        if not rows:
            raise no_such_guest()
        return Guest(*rows[0])

    async def rename(self, guest: Guest, name: str) -> Guest:
        await self._store_name(guest, name)
        return Guest(guest.id, name)

    async def forget_name(self, guest: Guest) -> None:
        await self._store_name(guest, "")

    async def erase(self, guest: Guest) -> None:
        """Logs keep the guest's id, which then leads to nothing."""
        await self._database.run(delete(guests).where(guests.c.id == guest.id))

    async def _store_name(self, guest: Guest, name: str) -> None:
        await self._database.run(update(guests).where(guests.c.id == guest.id).values(name=name))


def checked_name(name: str) -> str:
    name = name.strip()
    kinds = {"Zs" if each in _BLANK_GLYPHS else unicodedata.category(each) for each in name}
    if len(name) > LONGEST_NAME or not kinds - {"Cf", "Zs", "Mn"}:
        raise Refusal("invalid", f"A name needs 1 to {LONGEST_NAME} characters that can be seen.")
    reorders = any(unicodedata.bidirectional(each) in _DIRECTION_CONTROLS for each in name)
    if reorders or kinds & {"Cc", "Zl", "Zp"}:
        raise Refusal("invalid", "A name cannot hold line breaks or control characters.")
    return name
