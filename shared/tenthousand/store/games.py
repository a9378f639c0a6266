"""Lists, searches and rankings, read from each table's summary. Lists give the newest first."""

from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Row, bindparam, or_, select, text, tuple_

from tenthousand.game.events import CLOSING_REASONS
from tenthousand.game.listings import Result
from tenthousand.game.summary import SeatSummary, Summary
from tenthousand.store.database import Database
from tenthousand.store.schema import codes, games

_RUNNING = games.c.finished_ms.is_(None)
_OUTCOMES: dict[str, ColumnElement[bool]] = {
    "running": _RUNNING,
    **{phase: games.c.phase == phase for phase in ("ended", "closed")},
    **{reason: games.c.closed_as == reason for reason in CLOSING_REASONS},
}
OUTCOMES = tuple(_OUTCOMES)

_FILTERS: dict[str, Callable[[Any], ColumnElement[bool]]] = {
    "code": lambda code: games.c.code == code,
    "guest": lambda guest: games.c.guests.contains([guest]),
    "mode": lambda mode: games.c.mode == mode,
    "day": lambda day: games.c.day == day,
    "outcome": lambda outcome: _OUTCOMES[outcome],
    "since": lambda ms: games.c.opened_ms >= ms,
    "until": lambda ms: games.c.opened_ms < ms,
    "before": lambda cursor: tuple_(games.c.opened_ms, games.c.table_id) < cursor,
    "first_sealed_day": lambda day: or_(games.c.mode != "daily", games.c.day < day),
}
_BY_CODE = select(codes.c.table_id).where(codes.c.code == bindparam("code"))
# The first row is always selected, so that even an empty page knows the number of players.
_RANKING = text("""
WITH ranked AS (
    SELECT table_id, games.guests[1] AS guest, won, turns, total, used_hints,
        rank() OVER (ORDER BY won DESC, turns, total DESC),
        row_number() OVER (ORDER BY won DESC, turns, total DESC, finished_ms, table_id) AS place,
        count(*) OVER () AS players
    FROM games WHERE day = :day AND won IS NOT NULL
)
SELECT ranked.*, (SELECT name FROM guests WHERE id = ranked.guest) FROM ranked
WHERE place BETWEEN :first AND :last OR guest = :guest OR place = 1
ORDER BY place
""")


class Filters(NamedTuple):
    """A game must meet every filter that is not None."""

    code: str | None = None
    guest: str | None = None
    mode: str | None = None
    day: str | None = None
    outcome: str | None = None
    since: int | None = None  # `since` and `until` bound `opened_ms`
    until: int | None = None
    before: tuple[int, str] | None = None  # the `opened_ms` and id of the previous page's last game
    first_sealed_day: str | None = None  # daily games from this day on are left out


class RankedGame(NamedTuple):
    table: str
    guest: str
    name: str | None
    rank: int  # equal results share a rank
    place: int  # the row's number, from 1
    result: Result


async def search(database: Database, filters: Filters, limit: int | None = None) -> list[Summary]:
    given = filters._asdict().items()
    query = select(games).where(*(_FILTERS[name](v) for name, v in given if v is not None))
    query = query.order_by(games.c.opened_ms.desc(), games.c.table_id.desc()).limit(limit)
    return [summary_from(row) for row in await database.run(query)]


async def of_guest(
    database: Database, guest: str, *, running: bool | None, offset: int, limit: int
) -> list[Summary]:
    query = select(games).where(games.c.guests.contains([guest]))
    if running is not None:
        query = query.where(_RUNNING if running else ~_RUNNING)
    query = query.order_by(games.c.opened_ms.desc(), games.c.table_id).offset(offset).limit(limit)
    return [summary_from(row) for row in await database.run(query)]


async def recent_ids(database: Database, guest: str, *, finished_since_ms: int) -> list[str]:
    """The guest's tables that are running, or that finished at or after this time."""
    recent = _RUNNING | (games.c.finished_ms >= finished_since_ms)
    query = select(games.c.table_id).where(games.c.guests.contains([guest]), recent)
    return [row.table_id for row in await database.run(query)]


async def id_with_code(database: Database, code: str) -> str | None:
    rows = await database.run(_BY_CODE, {"code": code})
    return rows[0].table_id if rows else None


async def ranking(
    database: Database, day: str, *, first: int, last: int, guest: str | None
) -> tuple[int, list[RankedGame]]:
    """The number of players, and at least the places `first` to `last` and the guest's own."""
    values = {"day": day, "first": first, "last": last, "guest": guest or ""}
    rows = await database.run(_RANKING, values)
    return rows[0].players if rows else 0, [_ranked_game(row) for row in rows]


def summary_from(row: Row[*tuple[Any, ...]]) -> Summary:
    columns = {name: getattr(row, name) for name in Summary.__struct_fields__}
    columns["seats"] = msgspec.convert(row.seats, list[SeatSummary])
    columns["winners"] = None if row.winners is None else tuple(row.winners)
    return Summary(**columns)


def _ranked_game(row: Row[*tuple[Any, ...]]) -> RankedGame:
    result = Result(won=row.won, turns=row.turns, total=row.total, used_hints=row.used_hints)
    return RankedGame(row.table_id, row.guest, row.name, row.rank, row.place, result)
