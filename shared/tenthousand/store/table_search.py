"""An operator's list of tables."""

from typing import NamedTuple

from sqlalchemy import CompoundSelect, func, select, union

from tenthousand.game.summary import Summary
from tenthousand.store.database import Database
from tenthousand.store.games import summary_from
from tenthousand.store.health import is_stuck
from tenthousand.store.schema import games, search_keys

MAX_FOUND_PER_GUEST = 200

_IS_LIVE = games.c.finished_ms.is_(None)


class Sought(NamedTuple):
    """A table is found if it has any of these."""

    id: str
    code: str | None
    guests: list[str]


async def find(
    database: Database,
    now_ms: int,
    sought: Sought | None,
    *,
    phase: str | None,
    only_stuck: bool,
    stuck_first: bool,
    offset: int,
    limit: int,
) -> list[tuple[Summary, bool]]:
    """Each table with whether it is stuck, the newest first.

    Finished tables are listed only if they are sought, or if `phase` asks for them.
    """
    stuck, wants_finished = is_stuck(now_ms), phase in ("ended", "closed")
    query = select(games, stuck.label("stuck"))
    if phase:
        query = query.where(games.c.phase == phase)
    if only_stuck:
        query = query.where(stuck)
    if sought:
        query = query.where(games.c.table_id.in_(_ids(sought))).order_by(_IS_LIVE.desc())
    elif not wants_finished:
        query = query.where(_IS_LIVE)
    if stuck_first and not wants_finished:  # sorting all finished games would take seconds
        query = query.order_by(stuck.desc())
    query = query.order_by(games.c.opened_ms.desc(), games.c.table_id.desc())
    rows = await database.run(query.offset(offset).limit(limit))
    return [(summary_from(row), row.stuck) for row in rows]


async def count_live(database: Database) -> int:
    ((count,),) = await database.run(select(func.count()).select_from(games).where(_IS_LIVE))
    return int(count)


def _ids(sought: Sought) -> CompoundSelect[str]:
    game, key = games.alias().c, search_keys.c
    return union(
        select(game.table_id).where(game.table_id == sought.id),
        select(game.table_id).where(game.code == (sought.code or "")),
        select(key.table_id).where(key.guest.in_(sought.guests), key.day == ""),
    )
