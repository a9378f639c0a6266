"""Migrating, and starting a service on servers that somebody else runs."""

import asyncio
from urllib.parse import urlsplit

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from pydantic import SecretStr

from tenthousand.bus.connection import is_ready
from tenthousand.bus.owners import PARTITIONS
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings
from tenthousand.store.database import create_engine, open_database
from tenthousand.store.schema import REVISION, metadata
from tests.support.up import one_line_error, tenk
from tests.support.waiting import until


async def test_the_migrations_give_the_schema_that_the_code_expects(idle_stack):
    engine = create_engine(idle_stack.settings(), timeout_s=None)
    async with engine.connect() as connection:
        differences = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)
        )
    await engine.dispose()
    assert differences == []
    assert await idle_stack.sql.fetchval("TABLE alembic_version") == REVISION
    assert await idle_stack.sql.fetchval("SELECT count(*) FROM leases") == PARTITIONS


async def test_a_service_refuses_the_database_of_a_later_release(idle_stack):
    await idle_stack.sql.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Fault, match="has schema 9999"):
        async with open_database(idle_stack.settings()):
            pass


async def test_a_service_asks_for_a_migration_and_two_can_run_at_once(
    servers, empty_database, tmp_path
):
    settings = Settings(database_url=SecretStr(empty_database))
    with pytest.raises(Fault, match="Run `tenk migrate`"):
        async with open_database(settings):
            pass
    urls = {"TENK_DATABASE_URL": empty_database, "TENK_NATS_URL": f"{servers[1]},{servers[1]}"}
    runs = (asyncio.to_thread(tenk, tmp_path, "migrate", **urls) for _ in range(2))
    assert [(done.returncode, done.stderr) for done in await asyncio.gather(*runs)] == [(0, "")] * 2


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({}, "TENK_NATS_URL is not set"),
        ({"TENK_PORT": "http"}, "TENK_PORT"),
        (
            {"TENK_NATS_URL": "nats://unused", "TENK_DATABASE_URL": "mysql://a:hunter2@b"},
            "postgres",
        ),
    ],
)
def test_a_bad_setting_gets_one_line_without_the_password(tmp_path, variables, cause):
    line = one_line_error(tenk(tmp_path, "tables", **variables))
    assert cause in line
    assert "hunter2" not in line


async def test_a_service_that_starts_before_postgres_waits_for_it(stack, postgres_link):
    await stack.stop("scheduler")
    postgres_link.cut()
    starting = asyncio.create_task(stack.start("scheduler", database_url=postgres_link.url))
    await until(lambda: postgres_link.refused_connections > 1)
    postgres_link.restore()
    await starting
    await until(lambda: is_ready(stack.nats, "scheduler"))


async def test_a_wrong_database_password_is_named_and_not_shown(idle_stack):
    url = idle_stack.database_url
    wrong = url.replace(f":{urlsplit(url).password}@", ":hunter2@")
    with pytest.raises(Fault, match="password authentication failed") as raised:
        await idle_stack.start("scheduler", database_url=wrong)
    assert "hunter2" not in str(raised.value)
