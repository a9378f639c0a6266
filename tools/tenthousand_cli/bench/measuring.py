"""Take readings during a run, and work out its figures."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from itertools import pairwise
from typing import NamedTuple

import psutil

from tenthousand_cli.bench.load import Load
from tenthousand_cli.bench.load_generator import LoadGenerator
from tenthousand_cli.bench.report import Report, Slice, percentile_ms
from tenthousand_cli.bench.stack import Usage
from tenthousand_cli.output import progress_bar

SETTLE_S = 2
SLICE_S = 60

Meter = Callable[[], Awaitable[Usage]]


class _Reading(NamedTuple):
    at_s: float
    moves: int
    generator_s: float
    machine_s: float
    usage: Usage | None


async def measure(generator: LoadGenerator, load: Load, meter: Meter | None) -> Report:
    seen = generator.seen

    async def read() -> _Reading:
        machine = psutil.cpu_times()
        busy_s = sum(getattr(machine, kind, 0) for kind in ("user", "nice", "system", "softirq"))
        taken = (time.monotonic(), seen.moves, time.process_time(), busy_s)
        return _Reading(*taken, await meter() if meter else None)

    await asyncio.sleep(SETTLE_S)
    generator.begin_measuring()
    readings = [await read()]
    with progress_bar("Measuring", load.seconds) as advance:
        for second in range(1, load.seconds + 1):
            await asyncio.sleep(readings[0].at_s + second - time.monotonic())
            advance(1)
            if second % SLICE_S == 0 and second < load.seconds:
                readings.append(await read())

    now_s, updates = time.monotonic(), seen.updates
    overdue_s = [wait_s for players in generator.tables for wait_s in players.pace.overdue_s(now_s)]
    unwatched_s = [
        each for players in generator.tables for each in players.watchers_overdue_s(now_s)
    ]
    waits_s, watchers_waits_s = [*seen.waits_s, *overdue_s], [*seen.watchers_waits_s, *unwatched_s]
    readings.append(await read())
    first, last = readings[0], readings[-1]
    moves, seconds = last.moves, last.at_s - first.at_s
    report = Report(
        **asdict(load),
        moves=moves,
        games=seen.games,
        moves_per_s=round(moves / seconds, 1),
        p50_ms=percentile_ms(waits_s, 50),
        p99_ms=percentile_ms(waits_s, 99),
        watchers_p99_ms=percentile_ms(watchers_waits_s, 99),
        updates_per_move=round(updates / moves, 2) if moves else None,
        refusals=seen.refusals,
        bot_moves=seen.bot_moves[False],
        fallbacks=seen.fallbacks[False],
        house_rules_bot_moves=seen.bot_moves[True],
        house_rules_fallbacks=seen.fallbacks[True],
        generator_cores=round((last.generator_s - first.generator_s) / seconds, 3),
    )
    if first.usage and last.usage:
        used_s = _used_s(first.usage, last.usage)
        report.cores = round(sum(used_s.values()) / seconds, 3)
        machine_cores = (last.machine_s - first.machine_s) / seconds
        report.other_cores = round(max(machine_cores - report.cores - report.generator_cores, 0), 3)
        report.services_rss_mb = round(last.usage.services_rss_mb)
        report.slices = [_slice(*pair, first.at_s) for pair in pairwise(readings)]
        if moves:
            report.cpu_us_per_move = round(1e6 * sum(used_s.values()) / moves)
            report.cpu_us_per_move_by_process = {
                name: round(1e6 * each_s / moves) for name, each_s in used_s.items()
            }
            grown = last.usage.stored_bytes - first.usage.stored_bytes
            report.stored_bytes_per_move = round(grown / moves)
    return report


def _used_s(before: Usage, after: Usage) -> dict[str, float]:
    return {name: cpu_s - before.cpu_s[name] for name, cpu_s in after.cpu_s.items()}


def _slice(before: _Reading, after: _Reading, start_s: float) -> Slice:
    assert before.usage is not None
    assert after.usage is not None
    moves, cpu_s = after.moves - before.moves, sum(_used_s(before.usage, after.usage).values())
    return Slice(
        until_s=round(after.at_s - start_s),
        moves_per_s=round(moves / (after.at_s - before.at_s)),
        cpu_us_per_move=round(1e6 * cpu_s / moves) if moves else None,
        services_rss_mb=round(after.usage.services_rss_mb),
        stored_events=after.usage.stored_events,
    )
