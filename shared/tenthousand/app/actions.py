"""The record of actions: every change that an operator made, with who made it and why."""

from msgspec import Struct

from tenthousand.app.paging import Page
from tenthousand.game.interventions import check_reason
from tenthousand.game.times import to_text
from tenthousand.runtime.clock import Clock
from tenthousand.store import actions
from tenthousand.store.actions import Action
from tenthousand.store.database import Database

WHOLE_SITE = "site"  # the target of an action that is about no one table, guest or token


class RecordedAction(Struct):
    """`target` is a table's id, a guest's id, a token's name, or `site`."""

    at: str
    operator: str
    action: str
    target: str
    reason: str | None


class RecordedActions(Struct):
    """A page of actions, the newest first. `next` is the next page's `offset`."""

    actions: list[RecordedAction]
    next: int | None


def new_action(clock: Clock, operator: str, action: str, target: str, reason: str | None) -> Action:
    if reason is not None:
        check_reason(reason)
    return Action(clock(), operator, action, target, reason)


class Actions:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def page(self, page: Page) -> RecordedActions:
        found = await actions.newest(self._database, offset=page.offset, limit=page.limit + 1)
        shown, next_offset = page.cut(found)
        listed = [RecordedAction(to_text(each.at_ms), *each[1:]) for each in shown]
        return RecordedActions(listed, next_offset)

    async def add(self, operator: str, action: str, reason: str | None) -> None:
        """For work on the whole site that takes many statements. Record it before it starts."""
        new = new_action(self._clock, operator, action, WHOLE_SITE, reason)
        await actions.add(self._database, new)
