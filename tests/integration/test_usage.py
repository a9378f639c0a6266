"""Usage by day: what counts, what is kept, and how operators read it."""

import asyncio
import csv
import io
import json

import pytest
from msgspec.structs import astuple

from tenthousand.app.retention import Retention
from tenthousand.app.usage import FINAL_AFTER_MS, MAX_DAYS, Usage
from tenthousand.game.commands import Join, Leave, Ready, Start
from tenthousand.game.days import DAY_MS, day_at, opens_ms
from tenthousand.game.opening import daily_lineup, match_lineup
from tenthousand.store import usage as stored_usage
from tenthousand.store.database import open_database
from tests.support.forked import tenk
from tests.support.games import FARKLE, Game, classic
from tests.support.made_up_games import store_games
from tests.support.players import QUICK, ok, refusal
from tests.support.up import one_line_error
from tests.support.waiting import until

MARCH_2_MS = opens_ms("2026-03-02")


def lined_up(lineup):
    game = Game.lined_up(lineup)
    for seat in game.state.people:
        game.send(seat.guest, Ready())
    return game


def games_of_four_days():
    """Every table opens at noon on 1 March."""
    unplayed = Game(people="LM")
    unplayed.wait(3600)
    briefed = Game(people="N", bots=["easy"])
    briefed.send("N", Start())
    briefed.wait(3600)

    late = Game(people="AO", turn_seconds=0)
    late.now_ms = MARCH_2_MS
    late.begin().intervene("close")

    # B moves on each of three days. C moves on the first and third, and a stand-in on the second.
    slow = classic("BC", turn_seconds=0, target=2000, opening=0)
    slow.roll(FARKLE)
    slow.now_ms = MARCH_2_MS - 1
    slow.roll(FARKLE)
    slow.now_ms = MARCH_2_MS
    slow.roll(FARKLE)
    slow.send("C", Leave())
    slow.roll(FARKLE)
    slow.now_ms += DAY_MS
    slow.send("C", Join())
    slow.score(2000)
    slow.roll(FARKLE)

    # D's last move is on 2 March, and the table closes 30 days later.
    forgotten = classic("DE", turn_seconds=0)
    forgotten.now_ms = MARCH_2_MS
    forgotten.roll(FARKLE)
    forgotten.wait(30 * 86_400)

    running = classic("FG", turn_seconds=0)
    running.now_ms += 3 * DAY_MS
    running.roll("1 2 2 3 3 4")

    games = {
        "unplayed": unplayed,
        "briefed": briefed,
        "lobby": Game(people="P"),
        "late": late,
        "slow": slow,
        "forgotten": forgotten,
        "running": running,
        "match": lined_up(match_lineup(["B"])),
        "daily": lined_up(daily_lineup("B", "2026-03-01", "daily", 0)),
        "practice": lined_up(daily_lineup("H", "2026-02-01", "practice", 0)),
    }
    phases = [game.state.phase for game in games.values()]
    assert phases == [*("closed", "closed", "lobby", "closed", "ended", "closed"), *["playing"] * 4]
    return games


# Players, new guests; games started, finished and closed; and the four modes.
FOUR_DAYS = [
    ("2026-02-28", 0, 0, 0, 0, 0, 0, 0, 0, 0),
    ("2026-03-01", 7, 1, 6, 0, 0, 3, 1, 1, 1),  # B to H
    ("2026-03-02", 4, 1, 1, 0, 1, 1, 0, 0, 0),  # A, O, B and D
    ("2026-03-03", 2, 0, 0, 1, 0, 0, 0, 0, 0),  # B and C
    ("2026-03-04", 1, 0, 0, 0, 0, 0, 0, 0, 0),  # F
    ("2026-03-05", 0, 0, 0, 0, 0, 0, 0, 0, 0),
]


@pytest.fixture
async def database(idle_stack):
    await store_games(idle_stack, **games_of_four_days())
    add_guest = "INSERT INTO guests (id, name, created_ms) VALUES ($1, '', $2)"
    await idle_stack.sql.executemany(add_guest, [("A", MARCH_2_MS - 1), ("O", MARCH_2_MS)])
    async with open_database(idle_stack.settings()) as database:
        yield database


async def four_days(usage):
    return [*map(astuple, (await usage.report("2026-02-28", "2026-03-05")).days)]


async def test_days_count_alike_with_packed_logs_once_kept_and_after_their_games_are_gone(
    idle_stack, database
):
    now_ms = opens_ms("2026-03-05") + FINAL_AFTER_MS - 1
    usage = Usage(database, lambda: now_ms)
    assert await four_days(usage) == FOUR_DAYS
    assert await stored_usage.counted_until_ms(database) == 0
    assert (await Retention(database, lambda: now_ms + 60 * DAY_MS).pack(0)).games == 5
    assert await four_days(usage) == FOUR_DAYS

    await asyncio.gather(usage.count_finished_days(), usage.count_finished_days())
    assert await stored_usage.counted_until_ms(database) == opens_ms("2026-03-04")
    assert await four_days(usage) == FOUR_DAYS

    now_ms += 1
    await usage.count_finished_days()
    await idle_stack.sql.execute("DELETE FROM games; DELETE FROM guests")
    await usage.count_finished_days()
    assert await four_days(usage) == FOUR_DAYS


async def test_the_scheduler_catches_up_when_it_starts(idle_stack, database):
    idle_stack.skip((opens_ms("2026-04-02") + DAY_MS // 2 - idle_stack.clock()) / 1000)
    await idle_stack.start("scheduler")

    async def caught_up():
        return await stored_usage.counted_until_ms(database) == opens_ms("2026-04-02")

    await until(caught_up)
    kept = await stored_usage.read_kept(database, "2026-01-01", "2026-12-31")
    assert sorted(map(astuple, kept))[:5] == FOUR_DAYS[1:]
    assert sum(day.games_closed for day in kept if day.day == "2026-04-01") == 1


async def test_a_game_shows_at_once_in_the_route_the_csv_and_the_command(
    stack, api, operator, tmp_path
):
    # The command reads the real clock, so the game is played at noon of a day that has begun.
    today = day_at(stack.clock() - DAY_MS)
    stack.skip((opens_ms(today) + DAY_MS // 2 - stack.clock()) / 1000)

    async def get(path="usage", **params):
        return await operator.ask("GET", f"/v1/operator/{path}", params=params)

    report = ok(await get())
    assert (len(report["days"]), report["days"][-1]["day"], report["today"]) == (30, today, today)
    await (await api.guest("Waiting")).open()
    table = await api.game(rules=QUICK, bots=["easy"])
    (row,) = ok(await get(since=today))["days"]
    assert [*row.values()] == [today, 2, 3, 1, 0, 0, 1, 0, 0, 0]
    await table.finish()
    (row,) = ok(await get(since=today, until=today))["days"]
    assert (row["players"], row["games_started"], row["games_finished"]) == (2, 1, 1)

    sheet = await get("usage.csv", since=today)
    assert sheet.headers["content-type"].startswith("text/csv")
    assert f"usage-{today}-to-{today}.csv" in sheet.headers["content-disposition"]
    assert [*csv.DictReader(io.StringIO(sheet.text))] == [{k: str(v) for k, v in row.items()}]

    def run(*words):
        command = ("admin", "usage", "--since", today, "--until", today, *words)
        return asyncio.to_thread(tenk, tmp_path, *command, TENK_DATABASE_URL=stack.database_url)

    assert json.loads((await run("--json", "--csv", tmp_path / "u.csv")).stdout)["days"] == [row]
    assert (tmp_path / "u.csv").read_bytes() == sheet.content
    assert (await run()).stdout.splitlines()[1].split() == [*map(str, row.values())]
    assert "Cannot write" in one_line_error(await run("--csv", tmp_path / "no" / "u.csv"))

    longest = day_at(opens_ms(today) - (MAX_DAYS - 1) * DAY_MS)
    assert len(ok(await get(since=longest))["days"]) == MAX_DAYS
    for wrong in (
        {"since": "2026-02-30"},
        {"since": ""},
        {"until": "\0"},
        {"until": "9" * 5000},
        {"since": "2026-03-02", "until": "2026-03-01"},
        {"since": day_at(opens_ms(longest) - DAY_MS)},
    ):
        answer = await get(**wrong)
        assert refusal(answer) == (400, "invalid")
        assert f"`{next(iter(wrong))}`" in answer.json()["detail"]
