"""A guest is a secret token on a device, and a display name."""

import secrets
import unicodedata
from collections.abc import Mapping

import msgspec
from msgspec import Struct

from tenthousand.app.matchmaking import Matchmaking
from tenthousand.app.owners import TableOwners
from tenthousand.app.paging import Page
from tenthousand.bus.messages import GuestCommand, ReadNames
from tenthousand.game.commands import Leave
from tenthousand.game.identifiers import held_code
from tenthousand.game.listings import ListedSeat, ListedTable, Tables
from tenthousand.game.summary import Summary
from tenthousand.game.times import optional_text, to_text
from tenthousand.game.view import name_for
from tenthousand.refusal import Refusal, no_such_guest
from tenthousand.runtime.clock import Clock
from tenthousand.store import games, guests
from tenthousand.store.database import Database

MAX_NAME_LENGTH = 32
# A table that finished this recently may still be on someone's screen, so it hears of new names.
RECENTLY_FINISHED_MS = 3_600_000

# These would reorder the text around a name.
_DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
# Letters and symbols that are drawn as nothing.
_BLANK_GLYPHS = "\u115f\u1160\u2800\u3164\uffa0"
_LEAVE = msgspec.json.encode(Leave())


class Guest(Struct, frozen=True):
    id: str
    name: str


class NewGuest(Struct):
    """Keep the `token`: it is told only once. The `id` is public."""

    id: str
    name: str
    token: str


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

    async def tables_of(self, guest_id: str, page: Page, *, running: bool | None) -> Tables:
        found = await games.of_guest(
            self._database, guest_id, running=running, offset=page.offset, limit=page.limit + 1
        )
        shown, next_offset = page.cut(found)
        names = await guests.read_names(self._database, {g for game in shown for g in game.guests})
        return Tables([self._listed(game, guest_id, names) for game in shown], next_offset)

    async def _set_name(self, guest_id: str, name: str) -> None:
        await guests.set_name(self._database, guest_id, name)
        for table in await self._recent_tables(guest_id):
            await self._owners.ask(ReadNames(table))

    async def _recent_tables(self, guest_id: str) -> list[str]:
        since_ms = self._clock() - RECENTLY_FINISHED_MS
        return await games.recent_ids(self._database, guest_id, finished_since_ms=since_ms)

    def _listed(self, game: Summary, guest_id: str, names: Mapping[str, str]) -> ListedTable:
        return ListedTable(
            game.table_id,
            held_code(game.code, game.finished_ms, self._clock()),
            game.mode,
            game.preset,
            game.day,
            game.phase,
            to_text(game.opened_ms),
            optional_text(game.finished_ms),
            game.closed_as,
            next(seat.seat for seat in game.seats if seat.guest == guest_id),
            [
                ListedSeat(s.seat, name_for(s.guest, s.bot, names), s.bot, s.total)
                for s in game.seats
            ],
            None if game.winners is None else list(game.winners),
        )


def checked_name(name: str) -> str:
    name = name.strip()
    kinds = {"Zs" if each in _BLANK_GLYPHS else unicodedata.category(each) for each in name}
    if len(name) > MAX_NAME_LENGTH or not kinds - {"Cf", "Zs", "Mn"}:
        raise Refusal(
            "invalid", f"A name needs 1 to {MAX_NAME_LENGTH} characters that can be seen."
        )
    reorders = any(unicodedata.bidirectional(each) in _DIRECTION_CONTROLS for each in name)
    if reorders or kinds & {"Cc", "Zl", "Zp"}:
        raise Refusal("invalid", "A name cannot hold line breaks or control characters.")
    return name
