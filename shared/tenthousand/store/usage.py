"""Count a day's usage from the stored games and guests, and keep the counts of finished days.

Days are kept in order, with no gaps. So every day up to the last kept one is final, and its games
can be deleted.
"""

import msgspec
from msgspec import Struct
from sqlalchemy import func, select, text
from sqlalchemy.dialects.postgresql import insert

from tenthousand.game.days import DAY_MS, opens_ms
from tenthousand.game.deadlines import IDLE_GAME_MS
from tenthousand.store import events
from tenthousand.store.database import Database
from tenthousand.store.schema import games, guests, usage_days

TABLES_PER_STATEMENT = 500

# The games that started before the day, and in which someone may have moved during it. A game that
# closed as idle or paused had no move in its last IDLE_GAME_MS. The `sign` is the condition of the
# index `games_overnight`. It is an equality so that Postgres expects few rows, and uses that index.
_CARRIED_OVER = text(f"""
SELECT table_id, seats FROM games WHERE finished_ms IS NULL AND opened_ms < :since
    AND started_ms < :since
UNION ALL
SELECT table_id, seats FROM games WHERE sign(finished_ms / {DAY_MS} - started_ms / {DAY_MS}) = 1
    AND started_ms < :since AND finished_ms >= :since
    AND (phase = 'ended' OR closed_as NOT IN ('idle', 'paused')
        OR finished_ms - {IDLE_GAME_MS} >= :since)
""")
_COUNT = text("""
WITH started AS (SELECT mode, guests FROM games WHERE started_ms >= :since AND started_ms < :until)
SELECT * FROM (
    SELECT count(DISTINCT guest COLLATE "C") AS players FROM (
        SELECT unnest(guests) FROM started UNION ALL SELECT unnest(CAST(:movers AS text[]))
    ) AS played (guest)
) AS people, (
    SELECT count(*) AS new_guests FROM guests WHERE created_ms >= :since AND created_ms < :until
) AS arrivals, (
    SELECT count(*) AS games_started,
        count(*) FILTER (WHERE mode = 'table') AS table_games,
        count(*) FILTER (WHERE mode = 'match') AS match_games,
        count(*) FILTER (WHERE mode = 'daily') AS daily_games,
        count(*) FILTER (WHERE mode = 'practice') AS practice_games
    FROM started
) AS starts, (
    SELECT count(*) FILTER (WHERE phase = 'ended') AS games_finished,
        count(*) FILTER (WHERE phase = 'closed' AND started_ms IS NOT NULL) AS games_closed
    FROM games WHERE finished_ms >= :since AND finished_ms < :until
) AS finishes
""")


class DayUsage(Struct, frozen=True):
    """One UTC day. A game starts with its first turn, so a lobby or a briefing counts for nothing.

    `players` are the guests who had a seat in a game that started that day, or who made a move that
    day in an older game. Each counts once. `new_guests` leaves out any who were erased before the
    day was over. `games_finished` were played to their end that day, and `games_closed` had started
    but closed that day with no result. The last four counts split `games_started` by mode.
    """

    day: str
    players: int
    new_guests: int
    games_started: int
    games_finished: int
    games_closed: int
    table_games: int
    match_games: int
    daily_games: int
    practice_games: int


async def count(database: Database, day: str) -> DayUsage:
    since_ms = opens_ms(day)
    movers = await _movers_in_older_games(database, since_ms)
    values = {"since": since_ms, "until": since_ms + DAY_MS, "movers": list(movers)}
    (row,) = await database.run(_COUNT, values)
    return DayUsage(day, **row._asdict())


async def keep(database: Database, usage: DayUsage) -> None:
    """The first count of a day stands. A later one may have missed games that were deleted."""
    await database.run(
        insert(usage_days).values(msgspec.structs.asdict(usage)).on_conflict_do_nothing()
    )


async def read_kept(database: Database, first: str, last: str) -> list[DayUsage]:
    kept = select(usage_days).where(usage_days.c.day >= first, usage_days.c.day <= last)
    return [DayUsage(**row._asdict()) for row in await database.run(kept)]


async def counted_until_ms(database: Database) -> int:
    """The end of the last kept day, or 0 if there is none."""
    ((last,),) = await database.run(select(func.max(usage_days.c.day)))
    return 0 if last is None else opens_ms(last) + DAY_MS


async def first_use_ms(database: Database) -> int | None:
    """When the oldest stored guest or table was made."""
    times = (guests.c.created_ms, games.c.opened_ms)
    earliest = select(func.least(*(select(func.min(each)).scalar_subquery() for each in times)))
    first_ms: int | None = (await database.run(earliest))[0][0]
    return first_ms


async def _movers_in_older_games(database: Database, since_ms: int) -> set[str]:
    carried_over = await database.run(_CARRIED_OVER, {"since": since_ms})
    movers = set()
    for first in range(0, len(carried_over), TABLES_PER_STATEMENT):
        people = {
            (table, seat["seat"]): seat["guest"]
            for table, seats in carried_over[first : first + TABLES_PER_STATEMENT]
            for seat in seats
            if seat["guest"] is not None
        }
        moved = await events.seats_that_moved(database, people, since_ms, since_ms + DAY_MS)
        movers |= {people[seat] for seat in moved}
    return movers
