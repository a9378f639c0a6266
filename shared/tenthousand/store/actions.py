"""The record of what operators did. A trigger makes it insert-only."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Row, UpdateBase, exists, insert, literal, select

from tenthousand.store.database import Database
from tenthousand.store.schema import actions

_LATEST_IDS = select(actions.c.id).order_by(actions.c.id.desc()).limit(20)


class Action(NamedTuple):
    at_ms: int
    operator: str
    action: str
    target: str
    reason: str | None


async def add(database: Database, action: Action) -> None:
    await database.run(insert(actions).values(action._asdict()))


async def recorded(
    database: Database, change: UpdateBase, action: Action
) -> Sequence[Row[*tuple[Any, ...]]]:
    """Run a statement with RETURNING. If it gives a row, the action is stored with the change."""
    changed = change.cte("changed")
    values = (literal(value, actions.c[name].type) for name, value in action._asdict().items())
    record = insert(actions).from_select(Action._fields, select(*values).where(exists(changed)))
    return await database.run(select(changed).add_cte(record.cte("recorded")))


async def newest(database: Database, *, offset: int, limit: int) -> list[Action]:
    query = select(*(actions.c[name] for name in Action._fields)).order_by(actions.c.id.desc())
    return [Action(*row) for row in await database.run(query.offset(offset).limit(limit))]


async def latest_ids(database: Database) -> list[int]:
    """These change with every action. The highest id alone would miss one that committed late."""
    return [row.id for row in await database.run(_LATEST_IDS)]
