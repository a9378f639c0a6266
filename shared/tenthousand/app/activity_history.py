"""Sum the processes' reports into steps of a few seconds, and keep the last quarter of an hour.

A report counts in the step in which it is heard, so the processes' clocks need not agree.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate

from msgspec import Struct

from tenthousand.bus.reports import REPORT_INTERVAL_S, Report, bucket_ms
from tenthousand.game.times import to_text

STEP_S = 5
STEPS_KEPT = 180

_STEP_MS = STEP_S * 1000


class ActivityStep(Struct, frozen=True):
    """The whole site, in the step that ends `at`. A figure that nobody reported is null.

    `players` are guests with a socket or a stream of frames open at a table, counted once at each
    gateway. Moves are the rolls and banks that were committed, those of bots too. A wait is a
    command's time at its gateway, to within 5%, and is null if there was no command.
    """

    at: str
    live_tables: int | None = None
    players: int | None = None
    moves_per_second: float | None = None
    wait_p50_ms: float | None = None
    wait_p99_ms: float | None = None


class ProcessActivity(Struct, frozen=True):
    """One process in the last step. A figure that its service lacks is null.

    `place` has its pid and host. `cpu` is a share of one core. `tables` are those in its memory.
    """

    service: str
    place: str
    cpu: float | None
    partitions: int | None
    tables: int | None
    moves_per_second: float | None
    players: int | None
    wait_p99_ms: float | None


class SiteActivity(Struct, frozen=True):
    """`history` has every step of `step_seconds`, oldest first, with no step left out."""

    step_seconds: int
    history: list[ActivityStep]
    processes: list[ProcessActivity]


class History:
    def __init__(self) -> None:
        self._steps: dict[int, ActivityStep] = {}  # by number, counting from 1970
        self._processes: list[ProcessActivity] = []
        # The step that is still open
        self._number = 0
        self._reports: defaultdict[str, list[Report]] = defaultdict(list)  # by process
        self._live_tables: int | None = None

    def hear(self, report: Report, now_ms: int) -> None:
        self._advance(now_ms)
        self._reports[report.id].append(report)

    def note_live_tables(self, count: int, now_ms: int) -> None:
        self._advance(now_ms)
        self._live_tables = count

    def read(self, now_ms: int) -> SiteActivity:
        self._advance(now_ms)
        steps = [self._steps.get(n) or ActivityStep(_end_of(n)) for n in self._numbers_kept()]
        return SiteActivity(STEP_S, steps, self._processes)

    def _numbers_kept(self) -> range:
        return range(self._number - STEPS_KEPT, self._number)

    def _advance(self, now_ms: int) -> None:
        ended, self._number = self._number, now_ms // _STEP_MS
        if ended == self._number:
            return
        heard, self._reports = list(self._reports.values()), defaultdict(list)
        processes = list(map(_summed, heard))
        waits = _waits(report for reports in heard for report in reports)
        players = [each.players for each in processes if each.players is not None]
        moves = [each.moves_per_second for each in processes if each.moves_per_second is not None]
        self._steps[ended] = ActivityStep(
            _end_of(ended),
            self._live_tables,
            sum(players) if players else None,
            round(sum(moves), 1) if moves else None,
            _percentile_ms(waits, 50),
            _percentile_ms(waits, 99),
        )
        self._live_tables = None
        kept = self._numbers_kept()
        self._steps = {number: step for number, step in self._steps.items() if number in kept}
        running = [
            p for p, reports in zip(processes, heard, strict=True) if not reports[-1].stopping
        ]
        running.sort(key=lambda each: (each.service, each.place))
        self._processes = running if ended == self._number - 1 else []


def _summed(reports: Sequence[Report]) -> ProcessActivity:
    """One process's reports of one step."""
    last = reports[-1]
    # A step gets one report more or fewer by chance, so rates use the time that the reports cover.
    # The lower bound keeps a process that ran for only a part of the step from counting in full.
    seconds = max(sum(each.elapsed_s for each in reports), STEP_S - REPORT_INTERVAL_S)
    cpu_s = [each.cpu_s for each in reports if each.cpu_s is not None]
    moves = [each.load.moves for each in reports if each.load.moves is not None]
    return ProcessActivity(
        last.service,
        last.place,
        round(sum(cpu_s) / seconds, 3) if cpu_s else None,
        last.load.partitions,
        last.load.tables,
        round(sum(moves) / seconds, 1) if moves else None,
        last.load.players,
        _percentile_ms(_waits(reports), 99),
    )


def _waits(reports: Iterable[Report]) -> Counter[int]:
    waits: Counter[int] = Counter()
    for report in reports:
        waits.update(report.load.waits)
    return waits


def _percentile_ms(waits: Counter[int], percent: int) -> float | None:
    buckets, wanted = sorted(waits), waits.total() * percent / 100
    for bucket, count in zip(buckets, accumulate(map(waits.__getitem__, buckets)), strict=True):
        if count >= wanted:
            return round(bucket_ms(bucket), 1)
    return None


def _end_of(number: int) -> str:
    return to_text((number + 1) * _STEP_MS)
