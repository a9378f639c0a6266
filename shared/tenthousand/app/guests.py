"""A guest is a display name, and a secret token on each of their devices."""

import secrets

import msgspec
from msgspec import Struct

from tenthousand.app.matchmaking import Matchmaking
from tenthousand.app.owners import TableOwners
from tenthousand.bus.messages import GuestCommand, ReadNames
from tenthousand.game.commands import Leave
from tenthousand.game.identifiers import CODE_ALPHABET, plain_code
from tenthousand.game.names import checked_name
from tenthousand.game.times import to_text
from tenthousand.refusal import Refusal, no_such_guest
from tenthousand.runtime.clock import Clock
from tenthousand.store import games, guests, transfers
from tenthousand.store.database import Database

TRANSFER_MS = 600_000
TRANSFER_CODE_LENGTH = 16  # 71 bits
# A table that finished this recently may still be on someone's screen, so it hears of new names.
RECENTLY_FINISHED_MS = 3_600_000

_LEAVE = msgspec.json.encode(Leave())


class Guest(Struct, frozen=True):
    id: str
    name: str


class NewGuest(Struct):
    """Keep the `token`: it is told only once. The `id` is public."""

    id: str
    name: str
    token: str


class Transfer(Struct, omit_defaults=True):
    """`code` gives one more device a token for this guest. Keep it as secret as a token.

    `qr` is the QR code of `{origin}/transfer#{code}` with no margin: rows of 1 for dark and 0 for
    light. It is there only if the request had an `origin`.
    """

    code: str
    expires_at: str
    now: str
    qr: list[str] | None = None


class Guests:
    def __init__(self, database: Database, clock: Clock, owners: TableOwners) -> None:
        self._database = database
        self._clock = clock
        self._owners = owners

    async def create(self, name: str) -> NewGuest:
        guest = NewGuest(secrets.token_hex(12), checked_name(name), secrets.token_urlsafe(32))
        await guests.add(self._database, guest.id, guest.name, guest.token, self._clock())
        return guest

    async def identify(self, token: str) -> Guest:
        found = await guests.with_token(self._database, token)
        if found is None:
            raise no_such_guest()
        return Guest(*found)

    async def offer_transfer(self, guest: Guest) -> Transfer:
        code = "".join(secrets.choice(CODE_ALPHABET) for _ in range(TRANSFER_CODE_LENGTH))
        now_ms = self._clock()
        await transfers.add(self._database, guest.id, code, now_ms, now_ms + TRANSFER_MS)
        return Transfer(code, to_text(now_ms + TRANSFER_MS), to_text(now_ms))

    async def take_transfer(self, code: str) -> NewGuest:
        token = secrets.token_urlsafe(32)
        found = await transfers.redeem(self._database, plain_code(code), token, self._clock())
        if found is None:
            detail = "That code is wrong, was used, or has expired. Check it, or make a new one."
            raise Refusal("not_found", detail)
        return NewGuest(*found, token)

    async def rename(self, guest: Guest, name: str) -> Guest:
        renamed = Guest(guest.id, checked_name(name))
        await self._set_name(renamed.id, renamed.name)
        return renamed

    async def erase_name(self, guest_id: str) -> None:
        """The guest keeps their token and their seats, and may choose another name."""
        await self._set_name(guest_id, "")

    async def erase(self, guest: Guest) -> None:
        """Logs keep the guest's id, which then leads to nothing.

        The token is removed last, so that the guest can repeat a request that failed halfway.
        """
        await Matchmaking(self._database, self._clock).cancel(guest.id)
        await self.erase_name(guest.id)
        running = await games.running_ids(self._database, guest.id)
        for table in dict.fromkeys(running + await self._recent_tables(guest.id)):
            try:
                await self._owners.ask(GuestCommand(table, guest.id, secrets.token_hex(12), _LEAVE))
            except Refusal as refusal:
                if refusal.code != "not_seated":  # the host may have just removed the guest
                    raise
        await guests.remove(self._database, guest.id)

    async def _set_name(self, guest_id: str, name: str) -> None:
        await guests.set_name(self._database, guest_id, name)
        for table in await self._recent_tables(guest_id):
            await self._owners.ask(ReadNames(table))

    async def _recent_tables(self, guest_id: str) -> list[str]:
        since_ms = self._clock() - RECENTLY_FINISHED_MS
        return await games.recent_ids(self._database, guest_id, finished_since_ms=since_ms)
