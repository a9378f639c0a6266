"""A table in one row, for listings and rankings. Only a game's last move changes it."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from tenthousand.game import events as e
from tenthousand.game.state import Phase, State
from tenthousand.game.times import optional_ms, to_ms
from tenthousand.rules.ruleset import Rules

_CHANGES = (
    e.SeatTaken,
    e.SeatLeft,
    e.HostChanged,
    e.RulesChanged,
    e.ListingChanged,
    e.BriefingStarted,
    e.GameStarted,
    e.GameEnded,
    e.TableClosed,
    e.TablePaused,
    e.TableResumed,
)


class SeatSummary(Struct, frozen=True):
    seat: int
    guest: str | None
    bot: str | None
    total: int | None  # once the table has finished


class Summary(Struct, frozen=True):
    table_id: str
    mode: e.Mode
    preset: str
    code: str | None
    day: str | None
    phase: Phase
    opened_ms: int
    finished_ms: int | None
    closed_as: str | None
    guests: list[str]
    seats: list[SeatSummary]
    winners: tuple[int, ...] | None
    # The fields that an ended daily game is ranked by.
    won: bool | None = None
    turns: int | None = None
    total: int | None = None
    used_hints: bool | None = None

    started_ms: int | None = None  # when the first turn began
    # These are set only while the table is in the public list.
    listing: e.Listing | None = None
    rules: Rules | None = None
    host: int | None = None


def changes_summary(events: Iterable[e.Event]) -> bool:
    return any(isinstance(event, _CHANGES) for event in events)


def summary_of(state: State) -> Summary:
    ranked: tuple[bool, int, int, bool] | tuple[()] = ()
    if state.mode == "daily" and state.winners is not None:
        (player,) = state.people
        ranked = (player.number in state.winners, player.turns, player.total, player.used_hints)
    summary = Summary(
        state.id,
        state.mode,
        state.preset,
        state.code,
        state.day,
        state.phase,
        to_ms(state.opened_at),
        optional_ms(state.finished_at),
        state.closed_as,
        [seat.guest for seat in state.seats if seat.guest is not None],
        [
            SeatSummary(seat.number, seat.guest, seat.bot, seat.total if state.finished else None)
            for seat in state.seats
        ],
        state.winners,
        *ranked,
    )
    if state.is_listed:
        summary = replace(summary, listing=state.listing, rules=state.rules, host=state.host)
    return replace(summary, started_ms=optional_ms(state.started_at))
