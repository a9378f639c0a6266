"""The dice statistics of the site's stored games."""

import asyncio
import json

from msgspec.structs import replace

from tenthousand.app import dice_statistics
from tenthousand.app.dice_statistics import CACHED_MS, DiceStatistics
from tenthousand.app.retention import Retention
from tenthousand.game.commands import Ready
from tenthousand.game.days import reveal_ms
from tenthousand.game.opening import daily_lineup, match_lineup
from tenthousand.store.database import open_database
from tests.support.forked import tenk
from tests.support.games import FARKLE, Game
from tests.support.made_up_games import store_games
from tests.support.players import QUICK, ok


def closed_after(game, throws):
    for _ in range(throws):
        game.roll(FARKLE)
    game.intervene("close")
    return game


def on_the_days_seed(guest, mode):
    game = Game.lined_up(daily_lineup(guest, "2026-03-01", mode, 0))
    game.send(guest, Ready())
    return game


async def test_the_sample_is_the_last_finished_games_and_waits_for_a_days_seed(
    idle_stack, monkeypatch
):
    latest, damaged, running = (Game.lined_up(match_lineup("AB")) for _ in range(3))
    for game in (latest, damaged, running):
        game.wait(20)
    running.roll(FARKLE)
    latest.now_ms += 1000
    closed_after(damaged, 1).log[0] = replace(damaged.log[0], format=99)
    await store_games(
        idle_stack,
        latest=closed_after(latest, 2),
        damaged=damaged,
        running=running,
        lobby=closed_after(Game(), 0),
        practice=closed_after(on_the_days_seed("A", "practice"), 4),
        daily=closed_after(on_the_days_seed("A", "daily"), 3),
        same_dice=closed_after(on_the_days_seed("B", "daily"), 5),
    )
    now_ms = reveal_ms("2026-03-01") - 1
    async with open_database(idle_stack.settings()) as database:
        dice = DiceStatistics(database, lambda: now_ms)
        sealed, shared = await asyncio.gather(dice.report(), dice.report())
        assert shared is sealed
        assert (sealed.sample.games, sealed.sample.unreadable) == (2, ["damaged"])
        assert (sealed.statistics.games, sealed.statistics.throws) == (1, 2)

        now_ms += CACHED_MS
        assert (await Retention(database, lambda: now_ms).pack(0)).games == 6
        revealed = (await dice.report()).statistics
        assert (revealed.games, revealed.throws) == (3, 2 + 5)
        assert "Left out: 3 daily throws that another game had already." in revealed.notes

        now_ms += CACHED_MS
        monkeypatch.setattr(dice_statistics, "SAMPLE_GAMES", 1)
        newest = await dice.report()
        assert (newest.sample.since, newest.statistics.throws) == (latest.state.finished_at, 2)


async def test_the_route_gives_what_the_audit_command_does(api, operator, tmp_path):
    table = await api.game(rules=QUICK, bots=["easy"])
    await table.finish()
    log = (await api.http.get(f"/v1/tables/{table.id}/events")).text
    audited = await asyncio.to_thread(tenk, tmp_path, "audit", "stats", "-", "--json", typed=log)
    report = ok(await operator.ask("GET", "/v1/operator/dice"))
    assert report["statistics"] == json.loads(audited.stdout)
    assert (report["sample"]["games"], report["statistics"]["games"]) == (1, 1)
