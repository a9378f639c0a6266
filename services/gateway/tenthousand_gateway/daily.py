"""What there is to tell of Today's game: the day, its ranking, and a guest's history."""

from typing import Any

from sqlalchemy import Row, bindparam, select, text

from tenthousand.game.days import (
    DAY_MS,
    SEALED_AFTER_MS,
    day_at,
    day_before,
    is_day,
    opens_ms,
    reveal_ms,
)
from tenthousand.game.listings import Day, History, PlayedDay, Ranked, Ranking, Result
from tenthousand.game.streaks import line_to_share, live_streak, streaks
from tenthousand.game.times import to_text
from tenthousand.refusal import Refusal
from tenthousand.rules.dice import commitment
from tenthousand.runtime.clock import Clock
from tenthousand.store.database import Database
from tenthousand.store.reading import read_day_seed
from tenthousand.store.schema import games
from tenthousand_gateway.inputs import Page

ON_TRUST = "The ranking is on trust: with no accounts, a second browser can preview the dice."

# One page, the caller's own row, and the first row, which is there to carry the count.
_RANKING = text("""
WITH ranked AS (
    SELECT table_id, games.guests[1] AS guest, won, turns, total, used_hints,
        rank() OVER (ORDER BY won DESC, turns, total DESC),
        row_number() OVER (ORDER BY won DESC, turns, total DESC, finished_ms, table_id) AS place,
        count(*) OVER () AS players
    FROM games WHERE day = :day AND won IS NOT NULL
)
SELECT ranked.*, (SELECT name FROM guests WHERE id = ranked.guest) FROM ranked
WHERE place BETWEEN :first AND :last OR guest = :me OR place = 1
ORDER BY place
""")
_HISTORY = (
    select(games)
    .where(games.c.guests.contains(bindparam("guests")), games.c.mode == "daily")
    .order_by(games.c.day.desc())
)

_Row = Row[*tuple[Any, ...]]


class Daily:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def day(self, day: str | None) -> Day:
        """Today, unless another is named. A seed is made ahead, but is nobody's business yet."""
        now_ms = self._clock()
        today = day_at(now_ms)
        if not is_day(day := day or today):
            raise Refusal("invalid", f"A day is a date, such as {today}.")
        seed = await read_day_seed(self._database, day) if day <= today else None
        if seed is None and day == today:
            raise Refusal("unavailable", "Today's game is not ready yet. Try again in a moment.")
        if seed is None:
            raise Refusal("not_found", "That day has no game.")
        revealed = seed.hex() if now_ms >= reveal_ms(day) else None
        times = (now_ms, opens_ms(day) + DAY_MS, reveal_ms(day))
        now, closes_at, reveals_at = map(to_text, times)
        last = day_before(day_at(now_ms - SEALED_AFTER_MS))
        practice_day = last if await read_day_seed(self._database, last) else None
        return Day(day, commitment(seed), revealed, now, closes_at, reveals_at, practice_day)

    async def ranking(self, day: Day, page: Page, guest: str | None) -> Ranking:
        first, last = page.offset + 1, page.offset + page.limit
        values = {"day": day.day, "first": first, "last": last, "me": guest or ""}
        rows = await self._database.run(_RANKING, values)
        entries = {row.place: _ranked(row, guest, revealed=day.seed is not None) for row in rows}
        players = rows[0].players if rows else 0
        return Ranking(
            day.day,
            players,
            [entry for place, entry in entries.items() if first <= place <= last],
            last if last < players else None,
            next((entry for entry in entries.values() if entry.you), None),
            ON_TRUST,
        )

    async def history(self, guest: str, page: Page) -> History:
        now_ms = self._clock()
        rows = await self._database.run(_HISTORY, {"guests": [guest]})
        lengths = streaks([row.day for row in rows if row.won is not None])
        still_open = [r.day for r in rows if r.finished_ms is None and now_ms < reveal_ms(r.day)]
        shown, following = page.cut(rows[page.offset :])
        return History(
            live_streak(lengths, day_at(now_ms), still_open),
            max(lengths.values(), default=0),
            [_played(row, lengths.get(row.day, 0)) for row in shown],
            following,
        )


def _result(row: _Row) -> dict[str, Any]:
    return {name: getattr(row, name) for name in Result.__struct_fields__}


def _ranked(row: _Row, guest: str | None, *, revealed: bool) -> Ranked:
    you = row.guest == guest
    table = row.table_id if revealed or you else None
    return Ranked(**_result(row), rank=row.rank, name=row.name or None, you=you, table=table)


def _played(row: _Row, streak: int) -> PlayedDay:
    if row.won is None:
        return PlayedDay(row.day, row.table_id, row.phase, None, None)
    result = Result(**_result(row))
    share = line_to_share(row.day, result, streak)
    return PlayedDay(row.day, row.table_id, row.phase, result, share)
