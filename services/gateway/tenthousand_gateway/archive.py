"""Find any game, for an auditor or an operator."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any, get_args

from sqlalchemy import ColumnElement, Row, or_, select, tuple_

from tenthousand.game.days import DAY_MS, SEALED_AFTER_MS, day_at, is_day, opens_ms
from tenthousand.game.events import CLOSING_REASONS, Mode
from tenthousand.game.identifiers import TABLE_ID, read_code
from tenthousand.game.listings import FoundGame, FoundGames, FoundSeat
from tenthousand.game.times import optional_text, to_ms, to_text
from tenthousand.game.view import name_for
from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand.store.auditors import is_auditor
from tenthousand.store.database import Database
from tenthousand.store.reading import read_names
from tenthousand.store.schema import games
from tenthousand_gateway.seal import Seal

Condition = ColumnElement[bool]

_CURSOR = re.compile(f"([0-9]{{1,15}})-({TABLE_ID.pattern})")
_OUTCOMES: dict[str, Condition] = {
    "running": games.c.finished_ms.is_(None),
    **{phase: games.c.phase == phase for phase in ("ended", "closed")},
    **{reason: games.c.closed_as == reason for reason in CLOSING_REASONS},
}


class Archive:
    def __init__(self, database: Database, clock: Clock, seal: Seal) -> None:
        self._database = database
        self._clock = clock
        self._seal = seal

    async def find(self, token: str, filters: Mapping[str, str], limit: int) -> FoundGames:
        """The newest first."""
        query = select(games)
        if not self._seal.is_operator(token):
            if not await is_auditor(self._database, token):
                raise Refusal("unauthenticated", "This token belongs to no auditor.")
            first_sealed = day_at(self._clock() - SEALED_AFTER_MS)
            query = query.where(or_(games.c.mode != "daily", games.c.day < first_sealed))
        query = query.where(*(_condition(name, value) for name, value in filters.items()))
        ordered = query.order_by(games.c.opened_ms.desc(), games.c.table_id.desc())
        rows = await self._database.run(ordered.limit(limit + 1))
        shown, more = rows[:limit], len(rows) > limit
        names = await read_names(self._database, {each for row in shown for each in row.guests})
        following = f"{shown[-1].opened_ms}-{shown[-1].table_id}" if more else None
        return FoundGames([_found(row, names) for row in shown], following)


def _condition(name: str, text: str) -> Condition:
    """A filter that is misspelt would silently find too much, so it is refused."""
    if name not in FILTERS:
        raise Refusal("invalid", f"There is no filter {name!r}. They are {', '.join(FILTERS)}.")
    read, must_be = FILTERS[name]
    condition = read(text)
    if condition is None:
        raise Refusal("invalid", f"`{name}` must be {must_be}.")
    return condition


def _moment_ms(text: str) -> int | None:
    try:
        moment = datetime.fromisoformat(text.upper())
        return to_ms(moment.replace(tzinfo=moment.tzinfo or UTC).isoformat())
    except (ValueError, OverflowError):
        return None


def _since(text: str) -> Condition | None:
    return None if (ms := _moment_ms(text)) is None else games.c.opened_ms >= ms


def _until(text: str) -> Condition | None:
    ms = opens_ms(text) + DAY_MS if is_day(text) else _moment_ms(text)
    return None if ms is None else games.c.opened_ms < ms


def _before(text: str) -> Condition | None:
    place = _CURSOR.fullmatch(text)
    if place is None:
        return None
    return tuple_(games.c.opened_ms, games.c.table_id) < (int(place[1]), place[2])


_A_TIME = "a date or a time, such as 2026-03-01 or 2026-03-01T20:30+01:00"
FILTERS: dict[str, tuple[Callable[[str], Condition | None], str]] = {
    "code": (
        lambda text: games.c.code == code if (code := read_code(text)) else None,
        "a join code",
    ),
    "guest": (
        lambda text: (
            games.c.guests.contains([text]) if re.fullmatch("[0-9a-f]{24}", text) else None
        ),
        "a guest's id: 24 hex digits",
    ),
    "mode": (
        lambda text: games.c.mode == text if text in get_args(Mode) else None,
        f"one of {', '.join(get_args(Mode))}",
    ),
    "day": (lambda text: games.c.day == text if is_day(text) else None, "a date"),
    "outcome": (_OUTCOMES.get, f"one of {', '.join(_OUTCOMES)}"),
    "since": (_since, _A_TIME),
    "until": (_until, _A_TIME),
    "before": (_before, "the `next` of an earlier answer"),
}


def _found(row: Row[*tuple[Any, ...]], names: Mapping[str, str]) -> FoundGame:
    return FoundGame(
        row.table_id,
        row.code,
        row.mode,
        row.preset,
        row.day,
        to_text(row.opened_ms),
        optional_text(row.finished_ms),
        row.closed_as or ("running" if row.finished_ms is None else "ended"),
        [FoundSeat(name=name_for(s["guest"], s["bot"], names), **s) for s in row.seats],
        row.winners,
    )
