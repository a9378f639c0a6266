"""A guest's own tables, as Home lists them."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from tenthousand.app.paging import Page
from tenthousand.app.tables import Tables
from tenthousand.game import listings
from tenthousand.game.identifiers import held_code
from tenthousand.game.listings import ListedSeat, ListedTable
from tenthousand.game.names import labels_of
from tenthousand.game.summary import Summary
from tenthousand.game.times import optional_text, to_text
from tenthousand.game.view import View, name_for
from tenthousand.runtime.clock import Clock
from tenthousand.store import games, guests
from tenthousand.store.database import Database

_decode_view = msgspec.json.Decoder(View).decode


class GuestTables:
    def __init__(self, database: Database, clock: Clock, tables: Tables) -> None:
        self._database = database
        self._clock = clock
        self._tables = tables

    async def page(
        self, guest_id: str, page: Page, *, running: bool | None
    ) -> tuple[listings.Tables, list[int]]:
        """Also gives the length of each log that had to be read, which a caller may charge for."""
        found = await games.of_guest(
            self._database, guest_id, running=running, offset=page.offset, limit=page.limit + 1
        )
        shown, next_offset = page.cut(found)
        names = await guests.read_names(self._database, {g for game in shown for g in game.guests})
        # Storing each turn and total in the summary would add a write to every turn.
        under_way = [g.table_id for g in shown if g.finished_ms is None and g.phase != "lobby"]
        updates = await self._tables.current_of_each(under_way)
        views = {update.table: _decode_view(update.view) for update in updates}
        listed = [
            _with_view(self._listed(game, guest_id, names), views.get(game.table_id))
            for game in shown
        ]
        lengths = [update.seq for update in updates]
        return listings.Tables(listed, next_offset, to_text(self._clock())), lengths

    def _listed(self, game: Summary, guest_id: str, names: Mapping[str, str]) -> ListedTable:
        named = tuple((name_for(seat.guest, seat.bot, names), seat.bot) for seat in game.seats)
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
                ListedSeat(seat.seat, name, bot, seat.total, label)
                for seat, (name, bot), label in zip(
                    game.seats, named, labels_of(named), strict=True
                )
            ],
            None if game.winners is None else list(game.winners),
            [seat.total or 0 for seat in game.seats],
        )


def _with_view(table: ListedTable, view: View | None) -> ListedTable:
    if view is None:
        return table
    turn = view.turn.seat if view.turn and view.phase == "playing" else None
    return replace(
        table,
        totals=[seat.total for seat in view.seats],
        turn=turn,
        your_turn=turn == table.seat and not view.seat(table.seat).stand_in,
        starts_by=view.starts_by,
    )
