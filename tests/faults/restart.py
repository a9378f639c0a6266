"""Measure how soon every table plays again after its gateway restarts. `make restart-bench`.

It uses only `tenk up` and the public client, so it can measure another checkout's `tenk`.
"""

import argparse
import asyncio
import json
import resource
import statistics
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import uvloop

from tenthousand import client as tenk
from tests.support.http import http_client
from tests.support.players import Api
from tests.support.up import TENK, Up
from tests.support.waiting import until

# No game ends, and no turn runs out, during the run.
RULES = {"target": 20_000, "opening": 0, "turn_seconds": 0}
OPENING_AT_ONCE = 20
PHASE_TIMEOUT_S = 600


class Game:
    """Two players who play until the log has `events` events, and once more after the restart."""

    def __init__(self, events):
        self.events = events
        self.waiting_players = 0
        self.resumed_s = []
        self.moved_again_s = None
        self._paused_at_seq = None

    async def play(self, api, opening):
        async with opening:
            table = await api.game(2, rules=RULES)
        await asyncio.gather(*(self._follow(guest, table.id) for guest in table.guests))

    async def _follow(self, guest, table):
        # A connection reads only these of its client, and thousands of real ones are slow to make.
        client = SimpleNamespace(url=str(guest.api.http.base_url), guest=guest, is_local=True)
        async with tenk.TableConnection(client, table) as connection:
            async for view in _views(connection):
                if view.seq >= self.events:
                    break
                await _move_if_due(connection, client, view)
            self._paused_at_seq = view.seq
            self.waiting_players += 1

            async for news in connection.news():
                if isinstance(news, tenk.Disconnected):
                    break
            view = await anext(_views(connection))
            self.resumed_s.append(time.monotonic())
            await _move_if_due(connection, client, view)
            while view.seq == self._paused_at_seq:
                view = await anext(_views(connection))
            self.moved_again_s = self.moved_again_s or time.monotonic()
            async for _ in connection.news():  # stay connected while the others come back
                pass


async def _views(connection):
    async for news in connection.news():
        if isinstance(news, tenk.Problem):
            raise tenk.Refusal.of(news)
        if isinstance(news, tenk.Update):
            yield news.table


async def _move_if_due(connection, client, view):
    turn = view.turn
    mover = next(seat for seat in view.seats if seat.seat == turn.seat)
    if mover.guest != client.guest.id or connection.waiting:
        return
    if not turn.dice:
        await connection.send(tenk.Roll(turn.decision))
        return
    keep = max(turn.keeps, key=lambda keep: len(keep.dice))
    await connection.send((tenk.Bank if keep.can_bank else tenk.Roll)(turn.decision, keep.dice))


async def _restart_gateway(up):
    """`tenk up` starts another. Gives the time at which its port first accepted a connection."""
    old = up.child("gateway")
    old.terminate()
    await until(lambda: not old.is_running())
    async with asyncio.timeout(PHASE_TIMEOUT_S):
        while True:
            try:
                _, writer = await asyncio.open_connection("127.0.0.1", up.port)
            except OSError:
                await asyncio.sleep(0.02)
            else:
                writer.close()
                return time.monotonic()


async def measure(up, tables, events):
    games = [Game(events) for _ in range(tables)]
    opening = asyncio.Semaphore(OPENING_AT_ONCE)
    async with http_client(base_url=up.url, timeout=60) as http, asyncio.TaskGroup() as group:
        tasks = [group.create_task(game.play(Api(http), opening)) for game in games]
        await until(lambda: all(game.waiting_players == 2 for game in games), PHASE_TIMEOUT_S)
        print(f"{tables:,} tables have {events} events each. Restarting the gateway.", flush=True)
        back_s = await _restart_gateway(up)
        began_cpu_s = time.process_time()
        await until(
            lambda: all(game.moved_again_s and len(game.resumed_s) == 2 for game in games),
            PHASE_TIMEOUT_S,
        )
        clients_cpu_s = time.process_time() - began_cpu_s
        for task in tasks:
            task.cancel()
    moved_s = [game.moved_again_s - back_s for game in games]
    return {
        "tables": tables,
        "all_moved_again_s": round(max(moved_s), 2),
        "median_moved_again_s": round(statistics.median(moved_s), 2),
        "all_clients_resumed_s": round(max(max(game.resumed_s) for game in games) - back_s, 2),
        "clients_cpu_s": round(clients_cpu_s, 2),
    }


async def run(program, tables, events):
    with tempfile.TemporaryDirectory() as home:
        up = Up(Path(home))
        try:
            await up.start(program=program, TENK_RATE_LIMITS="off")
            return await measure(up, tables, events)
        finally:
            await up.stop()


def main():
    parser = argparse.ArgumentParser(prog="make restart-bench ARGS=", description=__doc__)
    parser.add_argument("--tenk", type=Path, default=TENK, help="the program to measure")
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument("--events", type=int, default=100, help="of each table, before the restart")
    asked = parser.parse_args()
    _, max_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max_files, max_files))
    print(json.dumps(uvloop.run(run(asked.tenk, asked.tables, asked.events)), indent=2))


if __name__ == "__main__":
    main()
