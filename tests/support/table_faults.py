"""Make one table slow, or lose its last events."""

import asyncio

from tenthousand.app.restore import close_running_tables
from tenthousand.store.database import open_database


def hold_up(monkeypatch, kind, method, table):
    """Make that method wait, for one table, until the event is set."""
    release, original = asyncio.Event(), getattr(kind, method)

    async def held(self, subject, *others):
        if getattr(subject, "table", subject) == table:
            await release.wait()
        return await original(self, subject, *others)

    monkeypatch.setattr(kind, method, held)
    return release


async def lose_events_from(stack, table, seq):
    """Leave the database as a restore from a backup would."""
    await stack.stop("gateway", "tables")
    await stack.sql.execute("ALTER TABLE events DISABLE TRIGGER insert_only")
    await stack.sql.execute("DELETE FROM events WHERE table_id = $1 AND seq >= $2", table, seq)
    async with open_database(stack.settings()) as database:
        await close_running_tables(database, stack.clock, "Olga")
    await stack.start("tables", "gateway")
