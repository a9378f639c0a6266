"""How the whole service is doing, as far as Postgres can tell."""

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, exists, func, select, text

from tenthousand.game.days import day_at
from tenthousand.game.times import to_ms
from tenthousand.store.database import Database
from tenthousand.store.schema import games, wake_ups

# Over twice what a takeover needs.
STUCK_MS = 15_000
MOST_COUNTED_A_PARTITION = 1_000

_UNOWNED = text("""
SELECT count(*) FROM leases
WHERE NOT EXISTS (SELECT FROM workers WHERE id = worker AND expires_at > now())
""")
_CONDITION = text("""
SELECT
    (SELECT count(*) FROM workers WHERE expires_at > now()) AS workers,
    (
        SELECT count(*) FROM relay_cursors AS relayed, LATERAL (
            SELECT FROM events WHERE partition = relayed.partition AND position > relayed.position
            ORDER BY position LIMIT :most
        ) AS waiting
    ) AS unrelayed,
    ARRAY(
        SELECT body FROM relay_cursors AS relayed, LATERAL (
            SELECT body FROM events
            WHERE partition = relayed.partition AND position > relayed.position
            ORDER BY position LIMIT 1
        ) AS next
    ) AS oldest,
    EXISTS (SELECT FROM days WHERE day = :day) AS has_seed
""")


class Condition(Struct, frozen=True):
    table_workers: int
    unowned_partitions: int
    relay_lag_events: int
    relay_lag_ms: int
    overdue_ms: int
    overdue_table: str | None
    live_tables: int
    stuck_tables: int
    has_todays_seed: bool


def is_stuck(now_ms: int) -> ColumnElement[bool]:
    """For a row of `games`. A live table always has a wake-up, which its owner soon moves on."""
    in_time = (wake_ups.c.table_id == games.c.table_id) & (wake_ups.c.due_ms > now_ms - STUCK_MS)
    return games.c.finished_ms.is_(None) & ~exists().where(in_time)


async def count_unowned_partitions(database: Database) -> int:
    ((count,),) = await database.run(_UNOWNED)
    return int(count)


async def read_condition(database: Database, now_ms: int) -> Condition:
    values = {"most": MOST_COUNTED_A_PARTITION, "day": day_at(now_ms)}
    (row,) = await database.run(_CONDITION, values)
    live = select(func.count()).where(games.c.finished_ms.is_(None))
    stuck = select(func.count()).select_from(games).where(is_stuck(now_ms))
    ((live_tables, stuck_tables),) = await database.run(
        select(live.scalar_subquery(), stuck.scalar_subquery())
    )
    overdue = await database.run(
        select(wake_ups).where(wake_ups.c.due_ms < now_ms).order_by(wake_ups.c.due_ms).limit(1)
    )
    waiting_since_ms = [to_ms(msgspec.json.decode(body)["at"]) for body in row.oldest]
    return Condition(
        table_workers=row.workers,
        unowned_partitions=await count_unowned_partitions(database),
        relay_lag_events=row.unrelayed,
        relay_lag_ms=now_ms - min([now_ms, *waiting_since_ms]),
        overdue_ms=now_ms - overdue[0].due_ms if overdue else 0,
        overdue_table=overdue[0].table_id if overdue else None,
        live_tables=live_tables,
        stuck_tables=stuck_tables,
        has_todays_seed=row.has_seed,
    )
