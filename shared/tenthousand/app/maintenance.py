"""Show players a notice, and close the site to new games while the running ones end."""

from msgspec import Struct

from tenthousand.app.actions import WHOLE_SITE, new_action
from tenthousand.game.interventions import check_line
from tenthousand.runtime.clock import Clock
from tenthousand.store import notice, table_search
from tenthousand.store.database import Database


class MaintenanceState(Struct):
    """The notice, and how many tables have still to finish."""

    message: str | None
    closed: bool
    live_tables: int


class Maintenance:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def state(self) -> MaintenanceState:
        shown = await notice.read(self._database)
        live_tables = await table_search.count_live(self._database)
        return MaintenanceState(shown.message, shown.closed, live_tables)

    async def announce(
        self, operator: str, message: str, *, closed: bool, reason: str | None = None
    ) -> None:
        """Without a reason, the message is recorded as the reason."""
        check_line(message, "A notice")
        kind = "close_site" if closed else "announce"
        action = new_action(self._clock, operator, kind, WHOLE_SITE, reason or message)
        await notice.write(self._database, message, action, closed=closed)

    async def end(self, operator: str, reason: str | None = None) -> None:
        action = new_action(self._clock, operator, "end_maintenance", WHOLE_SITE, reason)
        await notice.remove(self._database, action)
