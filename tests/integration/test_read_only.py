"""A database that is read-only for a while."""

from urllib.parse import urlsplit

import pytest
from sqlalchemy import text

from tenthousand.store import database as database_module
from tenthousand.store.database import StoreFailed, open_database
from tenthousand.store.leases import enrol
from tests.support.waiting import until


async def set_read_only(stack, value):
    """The setting holds for new sessions only, and they keep it for as long as they last."""
    name = urlsplit(stack.database_url).path[1:]
    await stack.sql.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = {value}")


async def test_a_connection_that_was_refused_a_write_is_not_used_again(idle_stack, monkeypatch):
    monkeypatch.setattr(database_module, "MIN_LIFETIME_S", 0)
    await set_read_only(idle_stack, "on")
    async with open_database(idle_stack.settings()) as database:
        with pytest.raises(StoreFailed, match="read-only transaction") as raised:
            await enrol(database, "a worker")
        assert not raised.value.rows_refused
        await set_read_only(idle_stack, "off")
        await enrol(database, "a worker")
    assert await idle_stack.sql.fetchval("SELECT id FROM workers") == "a worker"


async def test_refused_writes_do_not_each_cost_a_new_connection(idle_stack, monkeypatch):
    monkeypatch.setattr(database_module, "MIN_LIFETIME_S", 3_600)
    await set_read_only(idle_stack, "on")
    sessions = set()
    async with open_database(idle_stack.settings()) as database:
        for _ in range(20):
            with pytest.raises(StoreFailed, match="read-only transaction"):
                await enrol(database, "a worker")
            sessions.update(await database.run(text("SELECT pg_backend_pid()")))
    assert len(sessions) == 1


async def test_readiness_names_the_setting_and_recovers_without_a_write(idle_stack):
    await set_read_only(idle_stack, "on")
    async with open_database(idle_stack.settings()) as database:
        assert "default_transaction_read_only is on" in await database.why_not_ready()
        await set_read_only(idle_stack, "off")

        async def is_ready():
            return await database.why_not_ready() is None

        await until(is_ready)
