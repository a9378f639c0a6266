"""Leases, fencing and group commit, against a real Postgres."""

import asyncio

import asyncpg
import pytest
from sqlalchemy import text

from tenthousand.bus import subjects
from tenthousand.bus.messages import OpenLobby
from tenthousand.bus.owners import PARTITIONS, open_owners, partition_of
from tenthousand.game.chain import canonical
from tenthousand.game.events import TableClosed
from tenthousand.game.opening import Setting
from tenthousand.game.summary import Summary
from tenthousand.rules.ruleset import PRESETS
from tenthousand.store import leases
from tenthousand.store.commits import Receipt, Write, commit
from tenthousand.store.database import open_database
from tenthousand_tables.decisions import MAX_EXTRA_RECEIPTS
from tests.support.logs import assert_chained, assert_finished_and_fair, of_type
from tests.support.players import QUICK, refusal, sensible_move
from tests.support.waiting import until


@pytest.fixture
async def database(idle_stack):
    async with open_database(idle_stack.settings()) as database:
        yield database


async def take_partition_0(database, worker):
    await leases.enrol(database, worker)
    await database.run(text("UPDATE workers SET expires_at = now() + interval '1 hour'"))
    everyone, _ = await leases.survey(database)
    return next(iter(await leases.claim(database, worker, [min(everyone)])), None)


def write(claim, table, position=1):
    event = TableClosed("test", None, table=table, seq=1)
    summary = Summary(table, "table", "classic", table, None, "lobby", 0, None, None, [], [], None)
    return Write(
        table,
        [event],
        [canonical(event)],
        Receipt("guest", "a", 1, 1),
        summary,
        moves_wake_up=True,
        wake_ms=5,
        seed=b"seed",
        code=table,
        partition=claim.partition,
        epoch=claim.epoch,
        first_position=position,
    )


async def rows_in(stack):
    tables = ("events", "receipts", "seeds", "codes", "games", "wake_ups")
    return {await stack.sql.fetchval(f"SELECT count(*) FROM {table}") for table in tables}


async def someone_waits_for_a_lock(stack):
    return await stack.sql.fetchval("SELECT count(*) FROM pg_locks WHERE NOT granted")


async def test_an_owner_that_was_replaced_stores_nothing(database, idle_stack):
    old = await take_partition_0(database, "old")
    new = await take_partition_0(database, "new")
    assert await commit(database, [write(old, "a")]) == set()
    assert await rows_in(idle_stack) == {0}
    assert await commit(database, [write(new, "a")]) == {0}
    assert await rows_in(idle_stack) == {1}


async def test_an_owner_whose_lease_ran_out_stores_nothing_and_cannot_renew(database, idle_stack):
    partition = await take_partition_0(database, "late")
    await idle_stack.sql.execute("UPDATE workers SET expires_at = now()")
    assert await commit(database, [write(partition, "a")]) == set()
    assert not await leases.renew(database, "late")


async def test_a_takeover_cannot_pass_a_write_in_flight(database, idle_stack):
    old = await take_partition_0(database, "old")
    async with idle_stack.sql.acquire() as obstacle:
        # An uncommitted row with the same key holds the write up after its check of the lease.
        await obstacle.execute("BEGIN; INSERT INTO seeds VALUES ('a', '')")
        in_flight = asyncio.create_task(commit(database, [write(old, "a")]))
        await until(lambda: someone_waits_for_a_lock(idle_stack))
        assert await take_partition_0(database, "early") is None
        await obstacle.execute("ROLLBACK")
    assert await in_flight == {0}
    assert (await take_partition_0(database, "new")).committed == 1


async def test_a_batch_commits_in_one_transaction(database, idle_stack):
    claim = await take_partition_0(database, "worker")
    assert await commit(database, [write(claim, f"t{n}", n) for n in range(50)]) == {0}
    counts = "SELECT count(*), count(DISTINCT xmin::text) FROM events"
    assert tuple(await idle_stack.sql.fetchrow(counts)) == (50, 1)


async def test_one_bad_table_does_not_fail_its_batch(api, stack):
    await stack.sql.execute("ALTER TABLE events ADD CONSTRAINT no CHECK (table_id <> 't3')")
    setting, host = Setting("classic", PRESETS["classic"].rules), (await api.guest()).id
    epochs = await stack.sql.fetch("SELECT epoch FROM leases ORDER BY partition")
    async with open_owners(stack.nats) as owners:
        opened = await asyncio.gather(
            *(owners.ask_once(OpenLobby(f"t{n}", setting, host, ())) for n in range(8))
        )
    assert [update is not None for update in opened] == [n != 3 for n in range(8)]
    assert await stack.sql.fetchval("SELECT count(*) FROM games") == 7
    assert await stack.sql.fetch("SELECT epoch FROM leases ORDER BY partition") == epochs


async def test_nobody_sees_a_roll_that_is_not_committed(api, stack):
    table = await api.game()
    view = await table.view()
    heard = await stack.nats.subscribe(subjects.UPDATES)
    await stack.sql.execute("ALTER TABLE events ADD CONSTRAINT no CHECK (type <> 'rolled')")
    move = {**sensible_move(view), "id": "a"}
    assert refusal(await table.mover(view).send(table.id, **move)) == (503, "unavailable")
    messages = [await heard.next_msg() for _ in range(heard.pending_msgs)]
    assert not [message for message in messages if message.data]  # a probe is empty
    assert (await table.mover(view).do(table.id, type="join"))["table"]["turn"] == view["turn"]
    await stack.sql.execute("ALTER TABLE events DROP CONSTRAINT no")
    assert (await table.mover(view).do(table.id, **move))["events"][0]["seq"] == view["seq"] + 1


async def test_a_commit_whose_answer_is_lost_is_made_once_and_shown(api, stack, postgres_link):
    await stack.restart("tables", database_url=postgres_link.url)
    table = await api.game()
    view = await table.view()
    async with api.socket(table.id, after=0) as watcher:
        await watcher.receive()
        postgres_link.cut_after = b'"type":"rolled"'
        move = {**sensible_move(view), "id": "a"}

        async def accepted():
            response = await table.mover(view).send(table.id, **move)
            return response.status_code != 503 and response

        answer = (await until(accepted)).json()
        assert postgres_link.cut_after is None
        log = await table.log()
        assert answer["events"] == log[view["seq"] :]
        assert len(of_type(log, "rolled")) == 1
        await watcher.receive_until(lambda seen: seen["seq"] == len(log))
        assert watcher.events == log


async def test_a_worker_cut_off_from_postgres_is_replaced_and_comes_back(api, stack, postgres_link):
    await stack.restart("tables", database_url=postgres_link.url)
    table = await api.game()
    owner = "SELECT worker FROM leases WHERE partition = $1"
    first_owner = await stack.sql.fetchval(owner, partition_of(table.id))
    postgres_link.cut()
    await stack.start("tables 2")
    await until(lambda: shared_out(stack, [PARTITIONS], without=first_owner))
    await table.move()
    postgres_link.restore()
    await until(lambda: shared_out(stack, [PARTITIONS // 2] * 2))
    await table.move()
    assert_chained(await table.log())


async def shared_out(stack, shares, without=""):
    counts = "SELECT count(*) FROM leases WHERE worker <> $1 GROUP BY worker ORDER BY 1"
    return [count for (count,) in await stack.sql.fetch(counts, without)] == shares


async def test_nine_workers_hold_shares_that_differ_by_at_most_one(idle_stack):
    await idle_stack.start(*(f"tables {number}" for number in range(9)))
    await until(lambda: shared_out(idle_stack, [7] * 8 + [8]))


async def test_games_go_on_while_workers_come_and_go(api, stack):
    tables = [await api.game(1, bots=["easy"], rules={**QUICK, "target": 4000}) for _ in range(8)]
    playing = asyncio.gather(*(table.finish() for table in tables))
    await stack.start("tables 2")
    await until(lambda: shared_out(stack, [PARTITIONS // 2] * 2))
    await stack.stop("tables")
    await playing
    for table in tables:
        assert_finished_and_fair(await table.log())


async def test_events_are_insert_only(api, stack):
    await api.game()
    for change in ("UPDATE events SET body = ''", "DELETE FROM events", "TRUNCATE events"):
        with pytest.raises(asyncpg.RaiseError, match="events is insert-only"):
            await stack.sql.execute(change)


async def test_commands_that_change_nothing_cannot_fill_the_receipts(api, stack):
    ana = await api.guest()
    table = (await ana.open())["id"]
    async with api.socket(table, token=ana.token) as socket:
        for _ in range(MAX_EXTRA_RECEIPTS + 50):
            assert (await socket.ask(type="join"))["type"] == "update"
    count = "SELECT count(*) FROM receipts WHERE table_id = $1"
    assert await stack.sql.fetchval(count, table) == socket.view["seq"] + MAX_EXTRA_RECEIPTS
    first, again = [await ana.do(table, type="add_bot", bot="easy", id="once") for _ in range(2)]
    assert (again["events"], len(again["table"]["seats"])) == (first["events"], 2)
