"""Made-up rows of `games`, and the reads of them that must not slow down as they multiply.

The rows have no logs, so SQL can make a million of them in seconds.
"""

import hashlib
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import asyncpg

from tenthousand.game.days import DAY_MS, opens_ms
from tenthousand.store import games, rankings
from tenthousand.store.database import Database

YESTERDAY, TODAY, TOMORROW = "2026-03-01", "2026-03-02", "2026-03-03"
PAGE = 20

Read = Callable[[Database], Awaitable[object]]

# Of each ten games, one is ranked today, one is ranked yesterday with the same result as all the
# others of that day, and one is the script's, which opens 30 tables a minute. The other seven are
# spread over 100 days. The regular has 70 of those, whatever the total.
_FILL = f"""
INSERT INTO games SELECT
    CASE WHEN mode = 'daily' THEN 'd' || replace(day, '-', '') || '-' || left(hash, 22)
        ELSE left(hash, 24) END,
    mode, 'classic', CASE WHEN mode = 'table' THEN upper(left(hash, 6)) END, day,
    CASE outcome WHEN 'running' THEN 'playing' WHEN 'ended' THEN 'ended' ELSE 'closed' END,
    opened_ms, CASE WHEN outcome <> 'running' THEN opened_ms + 300000 END,
    CASE WHEN outcome NOT IN ('running', 'ended') THEN outcome END, guests,
    CAST('[{{"seat":0,"guest":"' || guests[1] || '","bot":null,"total":null}}]' AS json), NULL,
    CASE WHEN kind = 0 THEN dice % 3 > 0 WHEN kind = 1 THEN true END,
    CASE WHEN kind = 0 THEN 10 + dice / 3 % 11 + dice / 33 % 11 WHEN kind = 1 THEN 15 END,
    CASE WHEN kind = 0 THEN 50 * (dice / 363 % 60 + CASE WHEN dice % 3 > 0 THEN 200 ELSE 140 END)
        WHEN kind = 1 THEN 10000 END,
    CASE WHEN kind < 2 THEN false END
FROM (
    SELECT hash, kind, dice,
        CASE WHEN kind < 2 THEN 'daily' WHEN kind = 3 THEN 'practice' WHEN kind = 4 THEN 'match'
            ELSE 'table' END AS mode,
        CASE WHEN kind = 0 THEN '{TODAY}' WHEN kind IN (1, 3) THEN '{YESTERDAY}' END AS day,
        CASE WHEN kind < 2 THEN 'ended' WHEN kind = 2 AND dice % 2 = 0 THEN 'running'
            WHEN dice % 7 = 0 THEN 'idle' WHEN dice % 7 = 1 THEN 'abandoned' ELSE 'ended' END
            AS outcome,
        {opens_ms(TODAY)} + CASE kind WHEN 0 THEN n * {DAY_MS} / (total + 1)
            WHEN 1 THEN n * {DAY_MS} / (total + 1) - {DAY_MS} WHEN 2 THEN (n - total) * 200
            ELSE (n - total) * {100 * DAY_MS} / total END AS opened_ms,
        CASE WHEN kind = 2 THEN ARRAY[left(md5('script'), 24)]
            WHEN n <= 100 AND kind > 2 THEN ARRAY[left(md5('regular'), 24)]
            WHEN kind IN (4, 5) THEN ARRAY[left(md5('guest' || n / 100), 24), right(hash, 24)]
            WHEN kind > 2 THEN ARRAY[left(md5('guest' || n / 100), 24)]
            ELSE ARRAY[left(md5('player' || n / 10), 24)] END AS guests
    FROM (
        SELECT n, total, n % 10 AS kind, md5(CAST(n AS text)) AS hash,
            hashint8(n) & 2147483647 AS dice
        FROM CAST($1 AS bigint) AS total, generate_series(1, total) AS n OFFSET 0
    ) AS numbered OFFSET 0
) AS game
"""
# Both have played on each of 30 earlier days.
_FILL_HISTORIES = f"""
INSERT INTO games (
    table_id, mode, preset, day, phase, opened_ms, finished_ms, guests, seats,
    won, turns, total, used_hints
)
SELECT 'd' || to_char(day, 'YYYYMMDD') || '-' || name, 'daily', 'solo', to_char(day, 'YYYY-MM-DD'),
    'ended', opened_ms, opened_ms + 300000, ARRAY[left(md5(name), 24)], '[]', true, 15, 10000, false
FROM unnest(ARRAY['regular', 'script']) AS name, generate_series(2, 31) AS ago, LATERAL (
    SELECT DATE '{TODAY}' - ago, {opens_ms(TODAY)} - ago * CAST({DAY_MS} AS bigint)
) AS earlier (day, opened_ms)
"""


async def fill(url: str, total: int) -> None:
    connection = await asyncpg.connect(url)
    try:
        await connection.execute(_FILL, total)
        await connection.execute(_FILL_HISTORIES)
    finally:
        await connection.close()


def reads(total: int) -> dict[str, Read]:
    return _ranking_reads(total // 10) | _guest_reads(total // 10) | _audit_reads()


def id_of(name: str) -> str:
    return hashlib.md5(name.encode()).hexdigest()[:24]


def _ranking_reads(players: int) -> dict[str, Read]:
    read = partial(rankings.read_page, limit=PAGE, guest=id_of(f"player{players // 2}"))
    offsets = {"first": 0, "middle": players // 2, "last": players - PAGE}
    return {
        f"ranking, {results}: {page} page": partial(read, day=day, offset=offset)
        for results, day in (("varied", TODAY), ("all tied", YESTERDAY))
        for page, offset in offsets.items()
    }


def _guest_reads(scripts_tables: int) -> dict[str, Read]:
    found: dict[str, Read] = {}
    for name in ("regular", "script"):
        tables = partial(games.of_guest, guest=id_of(name), limit=PAGE + 1)
        daily = games.Filters(guest=id_of(name), mode="daily")
        found |= {
            f"{name}: tables": partial(tables, running=None, offset=0),
            f"{name}: running tables": partial(tables, running=True, offset=0),
            f"{name}: past tables": partial(tables, running=False, offset=0),
            f"{name}: daily history": partial(games.search, filters=daily),
            f"{name}: tables to tell of a name": partial(
                games.recent_ids, guest=id_of(name), finished_since_ms=opens_ms(TODAY)
            ),
        }
    tables = partial(games.of_guest, guest=id_of("script"), limit=PAGE + 1)
    return found | {
        "script: last page": partial(tables, running=None, offset=scripts_tables - PAGE),
        "script: running, deep page": partial(tables, running=True, offset=scripts_tables // 3),
        "script: past, deep page": partial(tables, running=False, offset=scripts_tables // 3),
    }


def _audit_reads() -> dict[str, Read]:
    """An auditor's searches, from which today's games are hidden, and one of an operator's."""
    long_ago_ms, script = opens_ms(TODAY) - 50 * DAY_MS, id_of("script")
    searches: dict[str, dict[str, Any]] = {
        "no filter": {},
        "no filter, as an operator": {"first_sealed_day": None},
        "mode, most": {"mode": "table"},
        "mode, half sealed": {"mode": "daily"},
        "day, many": {"day": YESTERDAY},
        "day, all sealed": {"day": TODAY},
        "day, none": {"day": "2020-01-01"},
        "outcome, most": {"outcome": "ended"},
        "outcome, closed": {"outcome": "closed"},
        "outcome, running": {"outcome": "running"},
        "outcome, none": {"outcome": "operator"},
        "code": {"code": id_of("5")[:6].upper()},
        "code, none": {"code": "ZZZZZZ"},
        "guest, few": {"guest": id_of("regular")},
        "guest, many": {"guest": script},
        "guest, none": {"guest": id_of("nobody")},
        "since, all": {"since": 0},
        "since, all sealed": {"since": opens_ms(TODAY) + 1},
        "until, half": {"until": long_ago_ms},
        "until, none": {"until": 0},
        "before, deep": {"before": (long_ago_ms, "0")},
        "mode and outcome, none": {"mode": "match", "outcome": "running"},
        "mode and day, none": {"mode": "table", "day": YESTERDAY},
        "day and outcome": {"day": YESTERDAY, "outcome": "idle"},
        "guest and mode, none": {"guest": script, "mode": "match"},
        "guest and day, none": {"guest": script, "day": YESTERDAY},
        "guest, outcome and until": {"guest": script, "outcome": "idle", "until": opens_ms(TODAY)},
        "mode, since and before": {"mode": "match", "since": 0, "before": (long_ago_ms, "0")},
    }
    as_auditor = games.Filters(first_sealed_day=TODAY)
    return {
        f"audit: {name}": partial(games.search, filters=as_auditor._replace(**each), limit=PAGE + 1)
        for name, each in searches.items()
    }
