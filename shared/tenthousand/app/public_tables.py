"""The tables that their hosts have listed for anyone to find."""

from collections.abc import Mapping

from tenthousand.app.paging import Page
from tenthousand.game.days import DAY_MS
from tenthousand.game.listings import PublicSeat, PublicTable, PublicTables
from tenthousand.game.names import labels_of
from tenthousand.game.summary import Summary
from tenthousand.game.times import to_text
from tenthousand.game.view import name_for
from tenthousand.rules.ruleset import PRESETS
from tenthousand.runtime.clock import Clock
from tenthousand.store import games, guests
from tenthousand.store.database import Database

LIVE_PHASES = ("lobby", "briefing", "playing", "paused")
# A game with no clock stays open for weeks after its players have gone.
MAX_IDLE_MS = 600_000
MAX_AGE_MS = DAY_MS  # so that a page need not look through all such games


class PublicList:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def page(self, phase: str | None, page: Page) -> PublicTables:
        found = await games.listed(
            self._database,
            phase,
            opened_since_ms=self._clock() - MAX_AGE_MS,
            moved_since_ms=self._clock() - MAX_IDLE_MS,
            offset=page.offset,
            limit=page.limit + 1,
        )
        shown, next_offset = page.cut(found)
        names = await guests.read_names(self._database, {g for game in shown for g in game.guests})
        return PublicTables([_public(game, names) for game in shown], next_offset)


def _public(game: Summary, names: Mapping[str, str]) -> PublicTable:
    assert game.listing is not None
    assert game.rules is not None
    named = tuple((name_for(seat.guest, seat.bot, names), seat.bot) for seat in game.seats)
    seats = [
        PublicSeat(seat.seat, name, label, bot)
        for seat, (name, bot), label in zip(game.seats, named, labels_of(named), strict=True)
    ]
    preset = PRESETS[game.preset]
    room = min(preset.most_seats - len(seats), preset.most_people - len(game.guests))
    return PublicTable(
        game.table_id,
        game.listing,
        game.phase,
        game.preset,
        game.rules,
        to_text(game.opened_ms),
        game.host,
        seats,
        free_seats=room if game.phase == "lobby" else 0,
    )
