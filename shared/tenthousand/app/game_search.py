"""Find any game, for an auditor or an operator."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple, get_args

from tenthousand.app.access import Access
from tenthousand.game.days import DAY_MS, SEALED_AFTER_MS, day_at, is_day, opens_ms
from tenthousand.game.events import Mode
from tenthousand.game.identifiers import TABLE_ID, read_code
from tenthousand.game.listings import FoundGame, FoundGames, FoundSeat
from tenthousand.game.summary import Summary
from tenthousand.game.times import optional_text, to_ms, to_text
from tenthousand.game.view import name_for
from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand.store import games, guests
from tenthousand.store.database import Database

_CURSOR = re.compile(f"([0-9]{{1,15}})-({TABLE_ID.pattern})")
_GUEST_ID = re.compile("[0-9a-f]{24}")
_A_TIME = "a date or a time, such as 2026-03-01 or 2026-03-01T20:30+01:00"


class GameSearch:
    def __init__(self, database: Database, clock: Clock, access: Access) -> None:
        self._database = database
        self._clock = clock
        self._access = access

    async def find(self, token: str, filters: Mapping[str, str], limit: int) -> FoundGames:
        """The newest first, for a token that `Access.check_search` has accepted.

        Only an operator is told of sealed tables, and of banned guests' names.
        """
        wanted = games.Filters(**{name: _parse(name, text) for name, text in filters.items()})
        is_operator = await self._access.is_operator(token)
        if not is_operator:
            wanted = wanted._replace(first_sealed_day=day_at(self._clock() - SEALED_AFTER_MS))
        found = await games.search(self._database, wanted, limit + 1)
        shown = found[:limit]
        read_names = guests.read_names_for_operator if is_operator else guests.read_names
        names = await read_names(self._database, {g for game in shown for g in game.guests})
        cursor = f"{shown[-1].opened_ms}-{shown[-1].table_id}" if len(found) > limit else None
        return FoundGames([_found(game, names) for game in shown], cursor)


class Filter(NamedTuple):
    parse: Callable[[str], object]  # returns None for text that is not valid
    must_be: str


def _one_of(choices: tuple[str, ...]) -> Filter:
    return Filter(lambda text: text if text in choices else None, f"one of {', '.join(choices)}")


def _time_ms(text: str) -> int | None:
    try:
        moment = datetime.fromisoformat(text.upper())
        return to_ms(moment.replace(tzinfo=moment.tzinfo or UTC).isoformat())
    except (ValueError, OverflowError):
        return None


def _end_ms(text: str) -> int | None:
    """A bare date includes the whole of that day."""
    return opens_ms(text) + DAY_MS if is_day(text) else _time_ms(text)


def _cursor(text: str) -> tuple[int, str] | None:
    return (int(found[1]), found[2]) if (found := _CURSOR.fullmatch(text)) else None


FILTERS = {
    "code": Filter(read_code, "a join code"),
    "guest": Filter(
        lambda text: text if _GUEST_ID.fullmatch(text) else None, "a guest's id: 24 hex digits"
    ),
    "mode": _one_of(get_args(Mode)),
    "day": Filter(lambda text: text if is_day(text) else None, "a date"),
    "outcome": _one_of(games.OUTCOMES),
    "since": Filter(_time_ms, _A_TIME),
    "until": Filter(_end_ms, _A_TIME),
    "before": Filter(_cursor, "the `next` of an earlier answer"),
}


def _parse(name: str, text: str) -> Any:
    """A misspelt filter is refused, because ignoring it would silently find too much."""
    if name not in FILTERS:
        raise Refusal("invalid", f"There is no filter {name!r}. They are {', '.join(FILTERS)}.")
    if (value := FILTERS[name].parse(text)) is None:
        raise Refusal("invalid", f"`{name}` must be {FILTERS[name].must_be}.")
    return value


def _found(game: Summary, names: Mapping[str, str]) -> FoundGame:
    return FoundGame(
        game.table_id,
        game.code,
        game.mode,
        game.preset,
        game.day,
        to_text(game.opened_ms),
        optional_text(game.finished_ms),
        game.closed_as or ("running" if game.finished_ms is None else "ended"),
        [
            FoundSeat(s.seat, name_for(s.guest, s.bot, names), s.bot, s.total, s.guest)
            for s in game.seats
        ],
        None if game.winners is None else list(game.winners),
    )
