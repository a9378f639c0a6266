"""Postgres answers and renews leases, but stores no move."""

from contextlib import asynccontextmanager

import asyncpg
import pytest

from tenthousand.app.health import read_status
from tenthousand.bus.owners import partition_of
from tenthousand.game.times import to_ms
from tests.support.guards import metric
from tests.support.logs import of_type
from tests.support.players import refusal, sensible_move
from tests.support.ports import free_port
from tests.support.waiting import until

FULL = "Commits fail: Postgres's disk is full."


@asynccontextmanager
async def room_only_for_timeouts(stack):
    """On a full disk, some commits still fit. `test_full_disk.py` fills a real one."""
    await stack.sql.execute("""
        CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN RAISE disk_full; END $$;
        CREATE TRIGGER no_room BEFORE INSERT ON events FOR EACH ROW
        WHEN (new.type NOT IN ('timed_out', 'turn_started')) EXECUTE FUNCTION no_room()
    """)
    yield
    await stack.sql.execute("DROP FUNCTION no_room CASCADE")


async def why_not_ready(api):
    return (await api.http.get("/readyz")).json().get("detail")


async def until_the_reason_is(api, reason):
    async def is_given():
        return await why_not_ready(api) == reason

    await until(is_given)


async def wrong(stack):
    status = await read_status(stack.settings())
    return {check.name: check.detail for check in status.checks if not check.ok}


async def fail_a_move(table):
    view = await table.view()
    move = await table.mover(view).send(table.id, **sensible_move(view))
    assert refusal(move) == (503, "unavailable")


async def test_failing_commits_are_reported_until_they_would_work_with_no_traffic(api, stack):
    probes = {"tables": free_port(), "gateway": free_port()}
    for service, port in probes.items():
        await stack.restart(service, metrics_port=port)
    table = await api.game(rules={"turn_seconds": 0})
    stored = await stack.sql.fetchval("SELECT count(*) FROM events")

    async def probe(service):
        return (await api.http.get(f"http://127.0.0.1:{probes[service]}/readyz")).text.strip()

    async with room_only_for_timeouts(stack):
        await fail_a_move(table)
        await stack.start("tables 2")  # it has had no failure, and must not hide the other's
        assert (await wrong(stack))["commits"] == FULL
        assert refusal(await api.http.get("/readyz")) == (503, "unavailable")
        assert await why_not_ready(api) == await probe("tables") == FULL
        assert metric("tenk_commits_failing") == 1
        assert await probe("gateway") == "ready"  # a load balancer must not drop every gateway
    await until_the_reason_is(api, None)
    assert (await probe("tables"), metric("tenk_commits_failing")) == ("ready", 0)
    assert await stack.sql.fetchval("SELECT count(*) FROM events") == stored


async def test_no_turn_times_out_until_a_whole_grace_after_commits_work_again(api, stack):
    tried = quiet = await api.game()
    while partition_of(quiet.id) == partition_of(tried.id):
        quiet = await api.game()
    await stack.heartbeat_heard()

    async def timeouts(table):
        return of_type(await table.log(), "timed_out")

    async with room_only_for_timeouts(stack):
        await fail_a_move(tried)
        for _ in range(2):
            await stack.serve_for(70)
            for table in (tried, quiet):
                await until(lambda table=table: stack.is_woken_later(table.id))
                assert await timeouts(table) == []
        stack.skip(15)  # the stored wake-ups are now due soon after the failure ends
        ended_ms = stack.clock()
    await until_the_reason_is(api, None)
    await stack.serve_for(10)
    for table in (tried, quiet):
        await until(lambda table=table: stack.is_woken_later(table.id))
    await stack.serve_for(10)
    for table in (tried, quiet):
        (timeout,) = await until(lambda table=table: timeouts(table))
        assert to_ms(timeout["at"]) >= ended_ms + 20_000


@pytest.fixture
async def admin(stack):
    connection = await asyncpg.connect(stack.database_url)
    yield connection
    await connection.close()


async def test_a_read_only_database_is_reported_with_no_traffic(api, stack, admin):
    alter = f"ALTER DATABASE {await admin.fetchval('SELECT current_database()')}"
    await admin.execute(f"{alter} SET default_transaction_read_only = on")
    await admin.execute(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
        " WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )
    reason = "Postgres is read-only: default_transaction_read_only is on."
    await until_the_reason_is(api, reason)
    assert (await wrong(stack))["postgres"] == reason
    await until(lambda: metric("tenk_check_failing", check="postgres") == 1)
    await admin.execute(f"{alter} RESET ALL")
    await until_the_reason_is(api, None)
