"""Tables that a worker reads back, many at once."""

import asyncio

import pytest

from tenthousand.app.tables import Tables
from tenthousand.bus.messages import ReadView, WakeUp
from tenthousand.runtime.tasks import background
from tenthousand.store.database import StoreFailed, open_database
from tenthousand_tables.loader import READERS_PER_QUEUE, Loader
from tenthousand_tables.ownership.partition import Slot
from tenthousand_tables.table import Job
from tests.support.players import sensible_move
from tests.support.waiting import WAIT_TIMEOUT_S, until


@pytest.fixture
async def database(stack):
    async with open_database(stack.settings()) as database:
        yield database


async def load(loader, table, request=ReadView, in_memory=None):
    slot = Slot(table, partition=None, table=in_memory)
    slot.jobs.append(Job(request(table)))
    await loader.load(slot)
    return slot.table


async def load_together(database, tables):
    loader = Loader(database)
    loading = [asyncio.create_task(load(loader, table)) for table in tables]
    await asyncio.sleep(0)
    async with background(loader.run()):
        return await asyncio.gather(*loading, return_exceptions=True)


async def test_all_that_is_waiting_is_read_in_two_statements(api, stack, database, monkeypatch):
    tables = [await api.game() for _ in range(3)]
    view = await tables[1].view()
    mover = tables[1].mover(view)
    events = (await mover.do(tables[1].id, **sensible_move(view), id="ä"))["events"]
    statements, run = [], database.run
    monkeypatch.setattr(database, "run", lambda *given: statements.append(given) or run(*given))

    *loaded, unknown = await load_together(database, [*(each.id for each in tables), "unknown"])

    assert (len(statements), unknown) == (2, None)
    for table, found in zip(tables, loaded, strict=True):
        stored = await Tables(database, stack.clock, owners=None).stored(table.id)
        assert (found.state, found.names) == (stored.state, stored.names)
        assert found.wake_ms == await stack.wake_up_of(table.id)
    receipts = [found.receipts.get((mover.id, "ä")) for found in loaded]
    assert receipts == [None, (events[0]["seq"], events[-1]["seq"]), None]


async def test_a_log_that_cannot_be_read_does_not_fail_its_batch(api, stack, database):
    broken, sound = await api.game(), await api.game()
    await stack.sql.execute("INSERT INTO events VALUES ($1, 999, 'new', '{', -1, 1)", broken.id)
    failure, found = await load_together(database, [broken.id, sound.id])
    assert isinstance(failure, StoreFailed)
    assert broken.id in str(failure)
    assert found.state.id == sound.id


async def test_loading_goes_on_after_a_failed_read(api, stack, database):
    table, loader = await api.game(), Loader(database)
    async with background(loader.run()):
        await stack.sql.execute("ALTER TABLE spoilt RENAME TO away")
        with pytest.raises(StoreFailed):
            await load(loader, table.id)
        await stack.sql.execute("ALTER TABLE away RENAME TO spoilt")
        assert (await load(loader, table.id)).state.id == table.id


async def test_a_read_that_hangs_or_a_caller_who_leaves_holds_up_no_other(
    api, database, monkeypatch
):
    left, stayed, later = [(await api.game()).id for _ in range(3)]
    loader, run, hanging, freed = Loader(database), database.run, asyncio.Event(), asyncio.Event()

    async def hang_once(*given):
        if not hanging.is_set():
            hanging.set()
            await freed.wait()
        return await run(*given)

    monkeypatch.setattr(database, "run", hang_once)
    leaving, staying = (asyncio.create_task(load(loader, table)) for table in (left, stayed))
    async with background(loader.run()):
        await hanging.wait()
        leaving.cancel()
        assert (await load(loader, later)).state.id == later
        freed.set()
        assert (await staying).state.id == stayed


async def test_a_table_in_play_does_not_wait_for_views_of_old_games(api, database, monkeypatch):
    table, loader, run, hanging = await api.game(), Loader(database), database.run, []

    async def hang_for_views(*given):
        if len(hanging) < READERS_PER_QUEUE:
            hanging.append(given)
            await asyncio.Future()
        return await run(*given)

    monkeypatch.setattr(database, "run", hang_for_views)
    async with background(loader.run()):
        views = []
        for count in range(1, READERS_PER_QUEUE + 1):
            views.append(asyncio.create_task(load(loader, "old")))
            await until(lambda count=count: len(hanging) == count)
        async with asyncio.timeout(WAIT_TIMEOUT_S):
            in_play = await load(loader, table.id, WakeUp)
            # A table's jobs are taken in order, so its moves wait for a watcher's view.
            assert await load(loader, table.id, ReadView, in_memory=in_play) is in_play
        assert in_play.state.id == table.id
        assert all(view.cancel() for view in views)
