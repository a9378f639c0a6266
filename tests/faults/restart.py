"""Measure the time and the turns that a gateway's restart costs its tables. `make restart-bench`.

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
from tenthousand.game.times import to_ms
from tenthousand.runtime.clock import system_clock
from tests.support.http import http_client
from tests.support.players import Api
from tests.support.up import TENK, Up
from tests.support.waiting import until

# No game ends during the run.
RULES = {"target": 20_000, "opening": 0, "turn_seconds": 20}
# Players take most of the clock, so that the restart catches some of them close to their deadline.
THINK_S = 18
OPENING_AT_ONCE = 20
PHASE_TIMEOUT_S = 600


class Game:
    """Two players who play quickly until the log has `events` events, and slowly from then on.

    A player who has been cut off moves as soon as they are back.
    """

    def __init__(self, events):
        self._events = events
        self.is_long_enough = self.restart_began = False
        self.resumed_s = {}  # by guest
        self.moved_again_s = None
        self.timeouts_ms = set()

    async def play(self, api, opening):
        async with opening:
            table = await api.game(2, rules=RULES)
        await asyncio.gather(*(self._follow(guest, table.id) for guest in table.guests))

    async def _follow(self, guest, table):
        # A connection reads only these of its client, and thousands of real ones are slow to make.
        client = SimpleNamespace(url=str(guest.api.http.base_url), guest=guest, is_local=True)
        was_cut_off, moving = False, None
        async with tenk.TableConnection(client, table) as connection, asyncio.TaskGroup() as group:
            async for news in connection.news():
                if isinstance(news, tenk.Problem) and news.code != "stale":  # after a timeout
                    raise tenk.Refusal.of(news)
                was_cut_off |= isinstance(news, tenk.Disconnected) and self.restart_began
                if not isinstance(news, tenk.Update):
                    continue
                self._record(news, guest, was_cut_off)
                if moving:
                    moving.cancel()
                if not connection.waiting and (move := _move_of(guest, news.table)):
                    hurries = not self.is_long_enough or (was_cut_off and not self.moved_again_s)
                    moving = group.create_task(_send(connection, move, 0 if hurries else THINK_S))

    def _record(self, update, guest, was_cut_off):
        self.is_long_enough |= update.table.seq >= self._events
        self.timeouts_ms |= {to_ms(e.at) for e in update.events if isinstance(e, tenk.TimedOut)}
        # A connection's first update can hold moves from before the restart.
        has_move = any(isinstance(event, tenk.Rolled | tenk.Banked) for event in update.events)
        if has_move and guest.id in self.resumed_s:
            self.moved_again_s = self.moved_again_s or time.monotonic()
        if was_cut_off:
            self.resumed_s.setdefault(guest.id, time.monotonic())


def _move_of(guest, view):
    turn = view.turn
    mover = next(seat for seat in view.seats if seat.seat == turn.seat)
    if mover.guest != guest.id:
        return None
    if not turn.dice:
        return tenk.Roll(turn.decision)
    keep = max(turn.keeps, key=lambda keep: len(keep.dice))
    return (tenk.Bank if keep.can_bank else tenk.Roll)(turn.decision, keep.dice)


async def _send(connection, move, after_s):
    await asyncio.sleep(after_s)
    await connection.send(move)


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
        await until(lambda: all(game.is_long_enough for game in games), PHASE_TIMEOUT_S)
        print(f"{tables:,} tables have {events} events each. Restarting the gateway.", flush=True)
        for game in games:
            game.restart_began = True
        stopped_ms = system_clock()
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
        "turns_lost": sum(at_ms >= stopped_ms for game in games for at_ms in game.timeouts_ms),
        "all_moved_again_s": round(max(moved_s), 2),
        "median_moved_again_s": round(statistics.median(moved_s), 2),
        "all_clients_resumed_s": round(
            max(max(game.resumed_s.values()) for game in games) - back_s, 2
        ),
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
