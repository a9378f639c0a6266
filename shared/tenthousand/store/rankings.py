"""A day's ranking, read from the index `games_ranked` and from `list_counts`."""

from typing import Any, NamedTuple

from sqlalchemy import Row, text

from tenthousand.game.listings import Result
from tenthousand.store import list_counts
from tenthousand.store.database import Database

_KEY = "ranking_key(won, turns, total, finished_ms)"
_IS_RANKED = "won IS NOT NULL AND unranked IS NULL"
_COLUMNS = f"table_id, guests[1] AS guest, won, turns, total, used_hints, {_KEY} AS key"

# The key's first three numbers are the result, and equal results share a rank. Only the page's
# first result can have begun on an earlier page, so only its rank comes from the counts.
# It is one statement, so that the page, the total and the guest's rank are of one moment.
# A subquery hides the limit, so that the planner never prefers to sort a day that it thinks small.
_PAGE = text(f"""
WITH RECURSIVE {list_counts.PATH},
page AS (
    SELECT game.*, rank() OVER (ORDER BY key[1:3]) AS rank_in_page FROM path, LATERAL (
        SELECT {_COLUMNS} FROM games WHERE day = :list AND {_IS_RANKED} AND {_KEY} >= node
        ORDER BY {_KEY}, table_id OFFSET :offset - before LIMIT (SELECT CAST(:limit AS bigint))
    ) AS game
    WHERE cardinality(node) = 5
), own AS (
    SELECT game.* FROM search_keys AS found, LATERAL (
        SELECT {_COLUMNS}, unranked FROM games WHERE table_id = found.table_id LIMIT 1
    ) AS game
    WHERE (found.guest, day, outcome, mode) = (:guest, :list, 'ended', 'daily') AND {_IS_RANKED}
), entries AS (
    SELECT table_id, guest, won, turns, total, used_hints, key, false AS own, rank_in_page + CASE
        WHEN rank_in_page = 1 THEN (SELECT before FROM path WHERE cardinality(node) = 3)
        ELSE :offset
    END AS rank
    FROM page
    UNION ALL
    SELECT table_id, guest, won, turns, total, used_hints, key, true, 1 + (
        SELECT CAST(coalesce(sum(better), 0) AS bigint)
        FROM (VALUES (1), (2), (3)) AS depths (depth), LATERAL (
            SELECT sum(finished) AS better FROM list_counts
            WHERE list = :list AND parent = key[1:depth - 1] AND step < key[depth]
        ) AS siblings
    )
    FROM own
)
SELECT players, entries.*, (SELECT name FROM guests WHERE id = entries.guest)
FROM (
    SELECT coalesce(sum(finished), 0) AS players FROM list_counts
    WHERE list = :list AND parent = '{{}}'
) AS root LEFT JOIN entries ON true
ORDER BY key, table_id
""")


class RankedGame(NamedTuple):
    table: str
    guest: str
    name: str | None
    rank: int  # equal results share a rank
    result: Result


class RankingPage(NamedTuple):
    players: int
    games: list[RankedGame]
    own: RankedGame | None  # the guest's game, on whichever page it is


async def read_page(
    database: Database, day: str, *, offset: int, limit: int, guest: str | None
) -> RankingPage:
    """Equal results come in the order in which they finished."""
    values = list_counts.path_values(day, offset, running=False) | {"limit": limit, "guest": guest}
    rows = await database.run(_PAGE, values)
    entries = [row for row in rows if row.table_id is not None]
    return RankingPage(
        rows[0].players,
        [_ranked_game(row) for row in entries if not row.own],
        next((_ranked_game(row) for row in entries if row.own), None),
    )


def _ranked_game(row: Row[*tuple[Any, ...]]) -> RankedGame:
    result = Result(won=row.won, turns=row.turns, total=row.total, used_hints=row.used_hints)
    return RankedGame(row.table_id, row.guest, row.name, row.rank, result)
