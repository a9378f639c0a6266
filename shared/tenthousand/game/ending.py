"""How a table finishes, and what may follow."""

from tenthousand.game.draft import Draft
from tenthousand.game.events import GameEnded, Rematched, TableClosed
from tenthousand.game.identifiers import derived_id
from tenthousand.refusal import Refusal


def end_game(draft: Draft) -> None:
    seats = draft.state.seats
    totals = tuple(seat.total for seat in seats)
    winners = tuple(seat.number for seat in seats if seat.total == max(totals))
    draft.add(GameEnded(winners, totals, _revealed_seed(draft)))


def close(draft: Draft, reason: str, note: str | None = None) -> None:
    draft.add(TableClosed(reason, _revealed_seed(draft), note))


def rematch(draft: Draft) -> None:
    state = draft.state
    if state.mode == "daily":
        raise Refusal("wrong_phase", "Today's game has no rematch. There is a new one tomorrow.")
    if state.phase != "ended":
        raise Refusal("wrong_phase", "Only a game that was played to its end has a rematch.")
    if state.rematch is None:
        # The id is derived, so a retry after a failed commit names the same table.
        draft.add(Rematched(derived_id("rematch", state.id)))


def _revealed_seed(draft: Draft) -> str | None:
    # Other people are still playing on a daily seed.
    return None if draft.state.mode == "daily" else draft.seed.hex()
