"""Rankings, guests' lists and searches agree with a plain reading of `games`, and read little."""

import asyncio
import random
import subprocess
from itertools import count

import asyncpg
import msgspec
import pytest
from pydantic import SecretStr
from sqlalchemy import text

from figures import many_games
from tenthousand.app.store_audit import StoreAudit
from tenthousand.game.days import DAY_MS, day_at, opens_ms
from tenthousand.game.identifiers import daily_table_id
from tenthousand.game.listings import Result
from tenthousand.game.summary import Summary
from tenthousand.runtime.clock import system_clock
from tenthousand.runtime.settings import Settings
from tenthousand.store import bans, games, leases, projections, rankings
from tenthousand.store.actions import Action
from tenthousand.store.commits import Write, commit
from tenthousand.store.database import open_database
from tenthousand.store.migrate import migrate_schema
from tenthousand_cli.stack.programs import environment_for, find_programs

DAYS = ["2026-03-01", "2026-03-02", "2026-03-03"]
GUESTS = ["ana", "bo", "cy", "di"]
MODES = ["table", "match", "daily", "practice"]
CODES = ["AAAAAA", "BBBBBB", "CCCCCC"]
PLAIN_RANKING = text("""
SELECT table_id, guests[1] AS guest, rank() OVER (ORDER BY won DESC, turns, total DESC),
    won, turns, total, used_hints
FROM games WHERE day = :day AND won IS NOT NULL AND guests[1] NOT IN (SELECT guest FROM bans)
ORDER BY won DESC, turns, total DESC, finished_ms, table_id
""")
BAN_THE_BEST = text("""
INSERT INTO bans SELECT guests[1], 1, 'Spam' FROM games WHERE won AND turns < 20 AND day = :day
""").bindparams(day=many_games.TODAY)


def settings_for(url):
    return Settings(database_url=SecretStr(url))


@pytest.fixture
async def database(stack_database):
    async with open_database(settings_for(stack_database), timeout_s=60) as database:
        await leases.enrol(database, "worker")
        await database.run(text("UPDATE workers SET expires_at = now() + interval '1 hour'"))
        await database.run(text("UPDATE leases SET worker = 'worker', epoch = 1"))
        yield database


async def store(database, summaries, partition=0):
    writes = [Write(s.table_id, [], [], summary=s, partition=partition, epoch=1) for s in summaries]
    assert await commit(database, writes) == {partition}


class Games:
    """Random summaries, with many equal results and equal times."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), count()

    def moment(self):
        """Near the edges of the counted spans, and now and then just after its day."""
        return sum(self.random.choice([0, 0, 1, n - 1, n]) for n in (2**14, 2**20, DAY_MS - 2**20))

    def opened(self, mode=None):
        mode, day = mode or self.random.choice(MODES), self.random.choice(DAYS)
        name = f"{self.random.getrandbits(32):x}-{next(self.numbers)}"
        opened_ms, people = opens_ms(day) + self.moment(), self.people()
        table = daily_table_id(day, name) if mode == "daily" else name
        code = self.random.choice(CODES) if mode == "table" else None
        day = day if mode in ("daily", "practice") else None
        people = [f"player {name}"] if mode == "daily" else people
        return Summary(
            table, mode, "classic", code, day, "lobby", opened_ms, None, None, people, [], None
        )

    def people(self):
        return self.random.sample(GUESTS, self.random.randrange(4))

    def changed(self, game):
        choice = self.random.choice
        finished = {"finished_ms": game.opened_ms + self.moment()}
        if game.mode != "daily":
            game = msgspec.structs.replace(game, guests=self.people())
        else:
            result = {"won": choice([True, False]), "turns": choice([9, 10, 300])}
            result |= {"total": choice([0, 50, 10_000]), "used_hints": choice([True, False])}
        closed = {"phase": "closed", "closed_as": choice(["idle", "operator", "a new reason"])}
        ended = {"phase": "ended", **(result if game.mode == "daily" else {})}
        changes = choice([{"phase": "playing"}, closed | finished, *[ended | finished] * 3])
        return msgspec.structs.replace(game, **changes)

    async def play(self, database, total, mode=None, partition=0):
        """Each commit opens some tables and changes others, as a table worker's does."""
        stored = {}
        while len(stored) < total:
            running = [game for game in stored.values() if game.finished_ms is None]
            batch = [*map(self.changed, running), *(self.opened(mode) for _ in range(10))]
            await store(database, batch, partition)
            stored |= {game.table_id: game for game in batch}
        return list(stored.values())


async def assert_ranked_plainly(database, day, *, step=1):
    plain = [
        rankings.RankedGame(
            table, guest, None, rank, Result(won=won, turns=n, total=t, used_hints=h)
        )
        for table, guest, rank, won, n, t, h in await database.run(PLAIN_RANKING, {"day": day})
    ]
    assert plain
    for offset in [*range(0, len(plain) + 2, step), 999_999_999]:
        own, limit = plain[-offset] if offset < len(plain) else None, (1, 7, 100)[offset % 3]
        guest = own.guest if own else None
        page = await rankings.read_page(database, day, offset=offset, limit=limit, guest=guest)
        assert page == (len(plain), plain[offset : offset + limit], own), offset


async def test_every_page_of_a_ranking_is_that_of_a_plain_sort(database):
    played = await Games(1).play(database, 500, "daily")
    for day in DAYS:
        await assert_ranked_plainly(database, day)
    unranked = next(game for game in played if game.won is None)
    page = await rankings.read_page(
        database, unranked.day, offset=0, limit=1, guest=unranked.guests[0]
    )
    assert page.own is None
    empty = await rankings.read_page(database, "2020-01-01", offset=0, limit=5, guest="ana")
    assert empty == (0, [], None)


async def test_a_game_can_be_taken_out_of_a_ranking_and_put_back(database):
    played = await Games(2).play(database, 100, "daily")
    await database.run(text("UPDATE games SET won = NULL WHERE turns = 9"))
    await database.run(text("DELETE FROM games WHERE total = 50"))
    await assert_ranked_plainly(database, DAYS[0])
    await store(database, played)
    await assert_ranked_plainly(database, DAYS[0])
    assert await projections.index_errors(database) == {}


async def test_a_ranking_leaves_out_the_banned_whenever_their_games_end(database):
    async def change(function, daily_games):
        for game in daily_games:
            await function(database, Action(1, "Olga", "ban", game.guests[0], "Spam"))

    playing = Games(10)
    opened = [playing.opened("daily") for _ in range(150)]
    await change(bans.add, opened[:20])
    await store(database, opened)
    await change(bans.add, opened[20:40])
    # Games end while their guests are banned, and while other bans are lifted.
    for game, lifted in zip(opened[40:80], opened[:10] * 4, strict=True):
        ending = store(database, [playing.changed(game)])
        await asyncio.gather(ending, change(bans.add, [game]), change(bans.remove, [lifted]))
    await store(database, [playing.changed(game) for game in opened[:40] + opened[80:]])
    await change(bans.add, opened[80:100])
    await change(bans.remove, opened[::3])
    for day in DAYS:
        await assert_ranked_plainly(database, day)
    assert await projections.index_errors(database) == {}


async def test_every_page_of_a_guests_tables_is_that_of_a_plain_sort(database):
    played = await Games(3).play(database, 200)
    played.sort(key=lambda game: (-game.opened_ms, game.table_id))
    for running in (None, True, False):
        plain = [
            g for g in played if "ana" in g.guests and running in (None, g.finished_ms is None)
        ]
        assert plain
        for offset in [*range(len(plain) + 2), 999_999_999]:
            page = await games.of_guest(database, "ana", running=running, offset=offset, limit=5)
            assert page == plain[offset : offset + 5], (running, offset)


async def test_a_new_name_goes_to_a_bounded_number_of_tables_but_all_running_ones_are_known(
    database, monkeypatch
):
    played = [game for game in await Games(4).play(database, 100) if "ana" in game.guests]
    played.sort(key=lambda game: (-game.opened_ms, game.table_id))
    running = [game.table_id for game in played if game.finished_ms is None]
    past = [game for game in played if game.finished_ms is not None]
    since_ms = sorted(game.finished_ms for game in past)[len(past) // 2]
    for limit in (100, 2):
        monkeypatch.setattr(games, "MAX_RECENT_TABLES", limit)
        recent = [game.table_id for game in past[:limit] if game.finished_ms >= since_ms]
        found = await games.recent_ids(database, "ana", finished_since_ms=since_ms)
        assert found == running[:limit] + recent
    assert len(running) > 2
    assert sorted(await games.running_ids(database, "ana")) == sorted(running)


PLAIN_FILTERS = {
    "code": lambda game, code: game.code == code,
    "guest": lambda game, guest: guest in game.guests,
    "mode": lambda game, mode: game.mode == mode,
    "day": lambda game, day: game.day == day,
    "outcome": lambda game, outcome: (
        outcome in (("running",) if game.finished_ms is None else (game.phase, game.closed_as))
    ),
    "since": lambda game, ms: game.opened_ms >= ms,
    "until": lambda game, ms: game.opened_ms < ms,
    "before": lambda game, cursor: (game.opened_ms, game.table_id) < cursor,
    "first_sealed_day": lambda game, day: game.mode != "daily" or game.day < day,
}


async def test_any_filters_find_what_a_plain_search_does(database):
    played, chance = await Games(5).play(database, 300), random.Random(5)
    played.sort(key=lambda game: (game.opened_ms, game.table_id), reverse=True)
    assert any(game.mode == "daily" and day_at(game.opened_ms) > game.day for game in played)
    times = [game.opened_ms for game in played]
    choices = {
        "code": CODES,
        "guest": [*GUESTS, *(game.guests[0] for game in played[:9] if game.guests)],
        "mode": MODES,
        "day": DAYS,
        "outcome": games.OUTCOMES,
        "since": times,
        "until": times,
        "before": [(game.opened_ms, game.table_id) for game in played],
        "first_sealed_day": DAYS,
    }
    for _ in range(400):
        names = chance.sample(list(choices), chance.randrange(5))
        given, limit = {n: chance.choice(choices[n]) for n in names}, chance.choice([1, 6, 300])
        plain = [g for g in played if all(PLAIN_FILTERS[n](g, v) for n, v in given.items())]
        assert await games.search(database, games.Filters(**given), limit) == plain[:limit], given


async def test_workers_that_share_guests_and_results_never_deadlock_or_lose_a_count(database):
    await asyncio.gather(*(Games(n).play(database, 300, partition=n) for n in range(5)))
    assert await projections.index_errors(database) == {}
    await assert_ranked_plainly(database, DAYS[1], step=9)


async def test_damaged_indexes_are_found_and_mended_while_games_are_played(database):
    await Games(6).play(database, 100)
    for damage in (
        "DELETE FROM search_keys WHERE guest = 'ana' OR mode = 'daily'",
        "INSERT INTO search_keys VALUES ('bo', '', 'ended', 'table', 1, 'nowhere')",
        "DELETE FROM list_counts WHERE list = 'bo'",
        "UPDATE list_counts SET finished = finished + 2 WHERE cardinality(parent) = 2",
    ):
        await database.run(text(damage))
    found = await StoreAudit(database, system_clock).verify(lambda _: None)
    named = [p.detail.split()[3] for p in found.problems if "disagree with games" in p.detail]
    assert named == ["search_keys", "list_counts"]
    mended, _ = await asyncio.gather(
        projections.index_errors(database, mend=True), Games(7).play(database, 100)
    )
    assert list(mended) == named
    assert await projections.index_errors(database) == {}
    await assert_ranked_plainly(database, DAYS[0])


@pytest.mark.local_programs
@pytest.mark.parametrize("option", ["--single-transaction", "--jobs=2"])
async def test_a_restored_dump_has_the_same_lists_and_keeps_them_up(
    database, stack_database, empty_database, tmp_path, option
):
    """pg_restore empties the search path, so a function that it runs can name no other."""
    await Games(8).play(database, 100)
    programs, dump = find_programs().postgres, tmp_path / "tenk.dump"
    for command in (
        [programs / "pg_dump", "--format=custom", f"--file={dump}", stack_database],
        [programs / "pg_restore", "--no-owner", option, f"--dbname={empty_database}", dump],
    ):
        await asyncio.to_thread(subprocess.run, command, env=environment_for(programs), check=True)
    async with open_database(settings_for(empty_database), timeout_s=60) as restored:
        await assert_ranked_plainly(restored, DAYS[0])
        await Games(9).play(restored, 100)
        assert await projections.index_errors(restored) == {}


class Explaining:
    """A database that adds up the rows that its statements read from tables."""

    def __init__(self, database, connection):
        self.database, self.connection, self.rows = database, connection, 0

    async def run(self, statement, values):
        compiled = statement.compile(dialect=self.database._engine.dialect)
        given = [values[name] for name in compiled.positiontup]
        literals = ", ".join(f"'{value}'" for value in given)
        # Only a statement that PREPARE made can be explained with its generic plan.
        await self.connection.execute(f"DEALLOCATE ALL; PREPARE read AS {compiled}")
        explained = f"EXPLAIN (ANALYZE, FORMAT JSON) EXECUTE read ({literals})"
        (plan,) = msgspec.json.decode(await self.connection.fetchval(explained))
        self.rows += rows_read(plan["Plan"])
        return await self.database.run(statement, values)


def rows_read(node):
    rows = node["Actual Rows"] + node.get("Rows Removed by Filter", 0)
    own = rows * node["Actual Loops"] if "Relation Name" in node else 0
    return own + sum(map(rows_read, node.get("Plans", [])))


async def test_no_read_of_an_upgraded_database_goes_through_its_games(empty_database):
    """Each ranking and the script's list have 2,000 games, and every read takes far fewer rows."""
    total, settings = 20_000, settings_for(empty_database)
    await migrate_schema(settings, "0004")
    await many_games.fill(empty_database, total)
    await migrate_schema(settings)
    connection = await asyncpg.connect(empty_database, statement_cache_size=0)
    try:
        async with open_database(settings, timeout_s=60) as database:
            await database.run(BAN_THE_BEST)
            assert await projections.index_errors(database) == {}
            await assert_ranked_plainly(database, many_games.YESTERDAY, step=331)
            for statistics in ("SELECT 'none yet'", "ANALYZE"):
                for plan in ("force_generic_plan", "force_custom_plan"):
                    await connection.execute(f"{statistics}; SET plan_cache_mode = {plan}")
                    for name, read in many_games.reads(total).items():
                        await read(explaining := Explaining(database, connection))
                        limit = 800 if name.startswith("script") else 400
                        assert explaining.rows < limit, (name, plan, statistics)
    finally:
        await connection.close()
