"""An operator's list of tables."""

from sqlalchemy import ARRAY, Text, any_, func, literal, select, text

from tenthousand.game.identifiers import read_code
from tenthousand.game.summary import Summary
from tenthousand.store import games, guest_search, schema
from tenthousand.store.database import Database
from tenthousand.store.health import is_stuck

# A search by player reads every live table, but only this many of the finished ones.
MAX_GUESTS = 10
MAX_FINISHED_PER_GUEST = 100

_GAME = schema.games.c
_IS_LIVE = _GAME.finished_ms.is_(None)
# The innermost subquery makes Postgres look each guest up by id, however few it expects to match.
_SOUGHT = text("""
SELECT table_id FROM games WHERE table_id = :id OR code = :code
UNION
SELECT table_id FROM games WHERE finished_ms IS NULL AND EXISTS (
    SELECT FROM unnest(games.guests) AS seated
    WHERE seated = :id OR (SELECT strpos(search_name, :part) > 0 FROM guests WHERE id = seated)
)
""")


async def find(
    database: Database,
    now_ms: int,
    sought: str,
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
    query = select(schema.games, stuck.label("stuck"))
    if phase:
        query = query.where(_GAME.phase == phase)
    if only_stuck:
        query = query.where(stuck)
    if sought:
        ids = literal(await _ids(database, sought), ARRAY(Text))
        query = query.where(_GAME.table_id == any_(ids)).order_by(_IS_LIVE.desc())
    elif not wants_finished:
        query = query.where(_IS_LIVE)
    if stuck_first and not wants_finished:  # sorting all finished games would take seconds
        query = query.order_by(stuck.desc())
    query = query.order_by(_GAME.opened_ms.desc(), _GAME.table_id.desc())
    rows = await database.run(query.offset(offset).limit(limit))
    return [(games.summary_from(row), row.stuck) for row in rows]


async def count_live(database: Database) -> int:
    ((count,),) = await database.run(select(func.count()).where(_IS_LIVE))
    return int(count)


async def _ids(database: Database, sought: str) -> list[str]:
    """`sought` is a code, a table's id, a guest's id or a part of a name."""
    values = {"id": sought, "code": read_code(sought), "part": guest_search.search_form(sought)}
    ids = [row.table_id for row in await database.run(_SOUGHT, values)]
    named = await guest_search.find(database, sought, banned=None, offset=0, limit=MAX_GUESTS)
    for guest in (sought, *(each.id for each in named)):
        past = games.Filters(guest=guest, outcome="past")
        ids += (
            game.table_id for game in await games.search(database, past, MAX_FINISHED_PER_GUEST)
        )
    return ids
