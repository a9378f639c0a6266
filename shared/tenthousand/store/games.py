"""Lists and searches of tables' summaries, the newest first.

With an index for each filter, Postgres would have to guess which one to use, and a wrong guess
reads every game. So every search goes through `search_keys`, which has a single index:

    guest, day, outcome, mode, opened_ms, table_id

A game has a key for each of its guests and one for any guest, which is ''. If it has a day, it has
each of those keys twice: for that day, and for any day. Under one guest and day there are few pairs
of outcome and mode. A search takes the newest games of each pair that it wants, and merges them.
So its cost depends on the size of the page, and not on how many games match or do not.

Triggers on `games` keep the keys, in the same transaction. The SQL function `search_keys_of` gives
a game's keys.
"""

from collections.abc import Collection, Sequence
from typing import Any, Literal, NamedTuple

import msgspec
from sqlalchemy import Row, bindparam, select, text

from tenthousand.game.days import day_before, opens_ms
from tenthousand.game.events import CLOSING_REASONS
from tenthousand.game.summary import SeatSummary, Summary
from tenthousand.game.times import to_text
from tenthousand.rules.ruleset import Rules
from tenthousand.store import list_counts
from tenthousand.store.database import Database
from tenthousand.store.schema import codes, search_keys

MAX_RECENT_TABLES = 100
_NO_LIMIT = 2**31 - 1

# A key's outcome is `running`, `ended`, or the reason why the table closed.
_OUTCOME_GROUPS = {"closed": "outcome NOT IN ('running', 'ended')", "past": "outcome <> 'running'"}
OUTCOMES = ("running", "ended", "closed", *CLOSING_REASONS)

# Few games have had any one code, so their keys are computed instead of stored.
_KEYS_WITH_CODE = """
keys (guest, day, outcome, mode, opened_ms, table_id) AS MATERIALIZED (
    SELECT guest, key.day, outcome COLLATE "C", key.mode COLLATE "C", key.opened_ms, games.table_id
    FROM games, search_keys_of(games) AS key WHERE code = :code
)"""
_ALL_KEYS = "keys AS NOT MATERIALIZED (TABLE search_keys)"
# Subqueries hide the guest and the page's size from the planner. If it expected fewer keys than
# the page holds, it would read and sort them all. If it expected very many, it would compile (JIT).
_OF_THIS_PAIR = "(guest, day, outcome, mode) = ((SELECT :guest), :day, pair.outcome, pair.mode)"
# A daily table's id starts with its day. The bound on time skips the sealed games unread. It
# allows for a game that was asked for just before midnight, and opened after it.
_NOT_SEALED = """
(pair.mode <> 'daily' OR table_id < :first_sealed_id)
AND opened_ms <= CASE WHEN pair.mode <> 'daily' THEN 1::bigint << 62 ELSE greatest(:sealed_ms, (
    SELECT opened_ms FROM keys
    WHERE (guest, day, outcome, mode) = (:guest, :last_revealed_day, pair.outcome, pair.mode)
    ORDER BY opened_ms DESC LIMIT 1
)) END"""
_BOUNDS = {
    "since": "opened_ms >= :since",
    "until": "opened_ms < :until",
    "before": "opened_ms <= :before_ms AND (opened_ms < :before_ms OR table_id < :before_id)",
    "first_sealed_day": _NOT_SEALED,
}
# The recursion steps from one pair to the next without reading the keys between. The last LIMIT
# makes Postgres fetch each game by its id, however many it expects.
_SEARCH = """
WITH RECURSIVE {keys}, pairs (outcome, mode) AS (
    SELECT '' COLLATE "C", '' COLLATE "C"
    UNION ALL
    SELECT next.* FROM pairs, LATERAL (
        SELECT outcome, mode FROM keys
        WHERE guest = :guest AND day = :day AND (outcome, mode) > (pairs.outcome, pairs.mode)
        ORDER BY outcome, mode LIMIT 1
    ) AS next
), page AS (
    SELECT newest.* FROM (SELECT * FROM pairs WHERE {wanted}) AS pair, LATERAL (
        SELECT opened_ms, table_id FROM keys WHERE {bounds}
        ORDER BY opened_ms DESC FETCH FIRST (SELECT CAST(:reach AS bigint)) ROWS WITH TIES
    ) AS newest
    ORDER BY opened_ms DESC, table_id {ties} OFFSET :offset LIMIT :limit
)
SELECT game.*
FROM page, LATERAL (SELECT * FROM games WHERE table_id = page.table_id LIMIT 1) AS game
ORDER BY page.opened_ms DESC, page.table_id {ties}
"""
_RUNNING_OF_EACH = text("""
SELECT id, ARRAY(
    SELECT table_id FROM search_keys WHERE (guest, day, outcome) = (id COLLATE "C", '', 'running')
    ORDER BY opened_ms DESC LIMIT :limit
) AS tables FROM guests WHERE id = ANY (CAST(:guests AS text[]))
""")
# The time of a table's last event is read from its log, since storing it would cost every move.
_LISTED = text(r"""
SELECT * FROM games
WHERE listing IS NOT NULL AND opened_ms >= :opened_since_ms AND phase = coalesce(:phase, phase)
AND (phase = 'lobby' OR :moved_since <= (
    SELECT substring(body FROM '"at"\:"([^"]+)"') COLLATE "C" FROM events
    WHERE table_id = games.table_id ORDER BY seq DESC LIMIT 1
))
ORDER BY opened_ms DESC, table_id DESC OFFSET :offset LIMIT :limit
""")
_BY_CODE = select(codes.c.table_id).where(codes.c.code == bindparam("code"))


class Filters(NamedTuple):
    """A game must meet every filter that is not None."""

    code: str | None = None
    guest: str | None = None
    mode: str | None = None
    day: str | None = None
    outcome: str | None = None  # one of OUTCOMES, or `past` for all but `running`
    since: int | None = None  # `since` and `until` bound `opened_ms`
    until: int | None = None
    before: tuple[int, str] | None = None  # the `opened_ms` and id of the previous page's last game
    first_sealed_day: str | None = None  # daily games from this day on are left out


async def search(database: Database, filters: Filters, limit: int = _NO_LIMIT) -> list[Summary]:
    return [summary_from(row) for row in await _search(database, filters, 0, limit, ties="DESC")]


async def of_guest(
    database: Database, guest: str, *, running: bool | None, offset: int, limit: int
) -> list[Summary]:
    filters = Filters(guest=guest, outcome={None: None, True: "running", False: "past"}[running])
    if offset:
        leaf = await list_counts.guests_leaf(database, guest, offset, running=running)
        if leaf is None:
            return []
        filters, offset = filters._replace(until=leaf.until_ms), offset - leaf.before
    rows = await _search(database, filters, offset, limit, ties="ASC")
    return [summary_from(row) for row in rows]


async def listed(
    database: Database,
    phase: str | None,
    *,
    opened_since_ms: int,
    moved_since_ms: int,
    offset: int,
    limit: int,
) -> list[Summary]:
    """`moved_since_ms` does not apply to lobbies."""
    times = {"opened_since_ms": opened_since_ms, "moved_since": to_text(moved_since_ms)}
    rows = await database.run(_LISTED, times | {"phase": phase, "offset": offset, "limit": limit})
    return [summary_from(row) for row in rows]


async def recent_ids(database: Database, guest: str, *, finished_since_ms: int) -> list[str]:
    """The guest's newest running tables, and their newest past ones that finished since then."""
    return [
        row.table_id
        for outcome in ("running", "past")
        for row in await _search(
            database, Filters(guest=guest, outcome=outcome), 0, MAX_RECENT_TABLES, ties="ASC"
        )
        if row.finished_ms is None or row.finished_ms >= finished_since_ms
    ]


async def running_ids(database: Database, guest: str) -> list[str]:
    query = select(search_keys.c.table_id).filter_by(guest=guest, day="", outcome="running")
    return [row.table_id for row in await database.run(query)]


async def newest_running_ids(
    database: Database, guests: Collection[str], limit: int
) -> dict[str, list[str]]:
    """For each of these guests who exists, up to `limit` of their running tables."""
    rows = await database.run(_RUNNING_OF_EACH, {"guests": list(guests), "limit": limit})
    return {row.id: row.tables for row in rows}


async def id_with_code(database: Database, code: str) -> str | None:
    rows = await database.run(_BY_CODE, {"code": code})
    return rows[0].table_id if rows else None


def summary_from(row: Row[*tuple[Any, ...]]) -> Summary:
    columns = {name: getattr(row, name) for name in Summary.__struct_fields__}
    columns["seats"] = msgspec.convert(row.seats, list[SeatSummary])
    columns["winners"] = None if row.winners is None else tuple(row.winners)
    columns["rules"] = msgspec.convert(row.rules, Rules | None)
    return Summary(**columns)


async def _search(
    database: Database, filters: Filters, offset: int, limit: int, *, ties: Literal["ASC", "DESC"]
) -> Sequence[Row[*tuple[Any, ...]]]:
    """`ties` orders, by id, the games that opened in the same millisecond."""
    given = {name: value for name, value in filters._asdict().items() if value is not None}
    values = {"guest": "", "day": "", "offset": offset, "limit": limit, "reach": offset + limit}
    if filters.before is not None:
        values["before_ms"], values["before_id"] = filters.before
    if (day := filters.first_sealed_day) is not None:
        values |= {"sealed_ms": opens_ms(day), "last_revealed_day": day_before(day)}
        values["first_sealed_id"] = f"d{day.replace('-', '')}"
    wanted = ["mode = :mode" if filters.mode else "mode <> ''"]
    if filters.outcome is not None:
        wanted.append(_OUTCOME_GROUPS.get(filters.outcome, "outcome = :outcome"))
    statement = _SEARCH.format(
        keys=_ALL_KEYS if filters.code is None else _KEYS_WITH_CODE,
        wanted=" AND ".join(wanted),
        bounds=" AND ".join([_OF_THIS_PAIR, *(_BOUNDS[name] for name in given if name in _BOUNDS)]),
        ties=ties,
    )
    return await database.run(text(statement), values | given)
