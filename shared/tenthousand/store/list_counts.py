"""Find an offset in a long list without reading the games before it.

A list is a day's ranking or a guest's tables. Each game in it has a sort key, which is an array of
numbers, and `list_counts` is a tree that counts the games under each prefix of that key. A row
counts those whose key starts with `parent` and then `step`.

    A day's ranking    lost, turns, -total, the 17 minutes and the 16 seconds in which it finished
    A guest's tables   the 3 days and the 17 minutes in which it opened, both negated

Time is in the ranking's key because all players have the same dice, so any number can tie.
Descending the tree gives the leaf that holds an offset, and the number of games before that leaf.
An index then has only that leaf's games to skip.

Triggers on `games` keep the counts, in the same transaction. The SQL function `list_counts_of`
says which rows count a game.
"""

from typing import NamedTuple

from sqlalchemy import text

from tenthousand.store.database import Database

# This part of a WITH RECURSIVE has a row for each node from the root to the leaf that holds
# `:offset`, with the number of games before that node. Past the list's end it has only the root.
PATH = """
path (node, before) AS (
    SELECT CAST('{}' AS bigint[]), CAST(0 AS bigint)
    UNION ALL
    SELECT node || step, before + earlier FROM path, LATERAL (
        SELECT step, earlier FROM (
            SELECT step, games, CAST(sum(games) OVER (ORDER BY step) - games AS bigint) AS earlier
            FROM (
                SELECT step, sum(running * :count_running + finished * :count_finished) AS games
                FROM list_counts WHERE list = :list AND parent = node GROUP BY step
            ) AS children
        ) AS summed
        WHERE before + earlier + games > :offset ORDER BY step LIMIT 1
    ) AS child
)"""
_GUESTS_LEAF = text(f"""
WITH RECURSIVE {PATH} SELECT (1 - node[2]) << 20, before FROM path WHERE cardinality(node) = 2
""")


class Leaf(NamedTuple):
    until_ms: int  # the leaf's tables opened just before this time
    before: int  # the number of the list's tables that opened at or after it


def path_values(name: str, offset: int, *, running: bool | None) -> dict[str, object]:
    counted = {"count_running": int(running is not False), "count_finished": int(not running)}
    return {"list": name, "offset": offset, **counted}


async def guests_leaf(
    database: Database, guest: str, offset: int, *, running: bool | None
) -> Leaf | None:
    """None if the offset is past the end of the guest's list."""
    rows = await database.run(_GUESTS_LEAF, path_values(guest, offset, running=running))
    return Leaf(*rows[0]) if rows else None
