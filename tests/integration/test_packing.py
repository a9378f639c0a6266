"""Packing loses nothing, whoever else packs or reads, and whatever is killed."""

import asyncio
import subprocess

import asyncpg
import pytest

from tenthousand.app.retention import Retention
from tenthousand.store import events, pack_format, packs
from tenthousand.store.database import StoreFailed, open_database
from tenthousand.store.pack_format import Contents
from tenthousand_scheduler.jobs import retention
from tests.support.packs import all_relayed, audit, closed_tables, pack
from tests.support.up import TENK, user_environment
from tests.support.waiting import until

DAY = 86_400
PACKS = "SELECT count(*) FROM packs"


@pytest.fixture
async def database(stack):
    async with open_database(stack.settings()) as database:
        yield database


async def logs_of(database, tables):
    return [await events.read_lines(database, table) for table in tables]


async def test_the_scheduler_packs_only_games_that_are_old_enough(api, stack, monkeypatch):
    (old,) = await closed_tables(api, stack, 1)
    stack.skip(DAY)
    await closed_tables(api, stack, 1)
    await all_relayed(stack)
    stack.skip(6 * DAY)
    monkeypatch.setattr(retention, "POLL_S", 0.05)
    await stack.restart("scheduler")
    await until(lambda: stack.sql.fetchval(PACKS))
    assert (await pack(stack, 7)).games == 0
    assert await stack.sql.fetchval("SELECT array_agg(table_id) FROM packs") == [old]


async def test_the_database_takes_only_a_true_pack_of_relayed_events(api, stack, database):
    (table,) = await closed_tables(api, stack, 1)
    await all_relayed(stack)
    await stack.stop("tables")
    read, log = await packs.read_unpacked(database, table), await logs_of(database, [table])
    lines = read.rows.events
    for wrong in (lines[1:], [*lines, lines[-1]], [*lines[:-1], lines[-1].replace("test", "lie")]):
        with pytest.raises(StoreFailed, match="does not match its relayed events"):
            await packs.store(database, read, pack_format.extend(table, None, Contents(wrong, [])))
    await stack.sql.execute("UPDATE relay_cursors SET position = position - 1")
    with pytest.raises(StoreFailed, match="does not match its relayed events"):
        await packs.store(database, read, pack_format.extend(table, None, read.rows))
    report = await Retention(database, stack.clock).pack(0)
    assert (report.games, report.not_relayed, report.failures) == (0, 1, [])
    await stack.sql.execute("UPDATE relay_cursors SET position = position + 1")
    assert (await pack(stack)).games == 1

    for change, cause in [
        ("DELETE FROM events", "insert-only"),
        ("TRUNCATE packs", "insert-only"),
        ("DELETE FROM packs", "only be deleted with its whole game"),
        ("UPDATE packs SET body = body || 'x'", "only be extended"),
        ("UPDATE packs SET last_seq = last_seq - 1", "only be extended"),
        ("UPDATE packs SET last_seq = last_seq + 1, body = 'x' || body", "only be extended"),
        ("UPDATE packs SET last_seq = last_seq + 1, table_id = 'other'", "only be extended"),
        ("UPDATE packs SET last_seq = last_seq + 1", "does not match"),
    ]:
        with pytest.raises(asyncpg.RaiseError, match=cause):
            await stack.sql.execute(change)
    assert await logs_of(database, [table]) == log


async def test_a_game_that_cannot_be_packed_is_named_and_left(api, stack, database, monkeypatch):
    broken, sound = await closed_tables(api, stack, 2)
    await stack.sql.execute("INSERT INTO events VALUES ($1, 999, 'new', '{', 0, -1)", broken)
    log = await logs_of(database, [broken])
    monkeypatch.setattr(packs, "TABLES_PER_PAGE", 1)
    report = await pack(stack)
    assert [failure.table for failure in report.failures] == [broken]
    assert await stack.sql.fetchval("SELECT array_agg(table_id) FROM packs") == [sound]
    assert await logs_of(database, [broken]) == log


async def test_several_packers_pack_each_game_once_and_readers_see_it_whole(api, stack, database):
    tables = await closed_tables(api, stack, 20)
    logs = await logs_of(database, tables)
    packing = asyncio.gather(*(pack(stack) for _ in range(3)))
    while not packing.done():
        assert await logs_of(database, tables) == logs
        loaded = await events.read_logs(database, tables)
        assert [len(loaded[each].contents().events) for each in tables] == list(map(len, logs))
    assert sum(report.games for report in await packing) == 20
    assert [report.failures for report in await packing] == [[]] * 3
    assert await stack.sql.fetchval("SELECT count(*) FROM events") == 0


async def test_a_kill_in_the_middle_of_removing_events_loses_nothing(
    api, stack, database, tmp_path
):
    """A lock on a game's last event stops the statement when it has removed all the others."""
    tables = await closed_tables(api, stack, 6)
    logs = await logs_of(database, tables)
    await all_relayed(stack)
    environment = user_environment(tmp_path, TENK_DATABASE_URL=stack.database_url)
    endings = """SELECT table_id, seq FROM events WHERE type = 'table_closed'
        ORDER BY event_time(body), table_id"""  # the order in which games are packed
    lock = "SELECT FROM events WHERE (table_id, seq) = ($1, $2) FOR UPDATE"
    blocked = "SELECT pid FROM pg_stat_activity WHERE $1 = ANY (pg_blocking_pids(pid))"
    for kills_backend in (True, False):
        async with stack.sql.acquire() as holder, holder.transaction():
            await holder.execute(lock, *(await holder.fetch(endings))[1])
            process = await asyncio.create_subprocess_exec(
                TENK,
                "admin",
                "compact",
                "--older-than=0",
                env=environment,
                stdout=subprocess.DEVNULL,
            )
            try:
                pid = holder.get_server_pid()
                backend = await until(lambda pid=pid: stack.sql.fetchval(blocked, pid))
                assert await logs_of(database, tables) == logs
            finally:
                process.kill()
                await process.wait()
            if kills_backend:
                await stack.sql.execute("SELECT pg_terminate_backend($1, 30000)", backend)
        assert await logs_of(database, tables) == logs
        assert 0 < await stack.sql.fetchval(PACKS) < 6
    await pack(stack)
    assert await stack.sql.fetchval(PACKS) == 6
    assert await logs_of(database, tables) == logs
    assert (await audit(stack)).problems == []
