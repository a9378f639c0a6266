"""How the processes' reports become the site's recent history, and how a check is shared."""

import asyncio
from collections import Counter
from types import SimpleNamespace

import msgspec
import pytest

from tenthousand.app import activity
from tenthousand.app.activity_history import STEP_S, STEPS_KEPT, ActivityStep, History
from tenthousand.bus.reports import Load, Report, decode_report, wait_bucket

START_MS, STEP_MS = 1_800_000_000_000, STEP_S * 1000


def hear(history, name, *, step=0, times=STEP_S, **load):
    """A name is a service's and a number: "tables 2"."""
    report = Report(name, *name.split(), load=Load(**load), elapsed_s=1, cpu_s=0.25)
    for _ in range(times):
        history.hear(report, START_MS + step * STEP_MS)


def waits(*each_ms):
    return Counter(wait_bucket(ms / 1000) for ms in each_ms)


def test_a_step_sums_all_processes_however_many_of_their_reports_fall_in_it():
    history = History()
    hear(history, "tables 1", times=STEP_S - 1, partitions=32, tables=5, moves=100)
    hear(history, "tables 2", times=STEP_S + 1, partitions=32, tables=6, moves=20)
    hear(history, "gateway 1", players=3, waits=waits(0, *[7] * 96))
    hear(history, "gateway 2", players=4, waits=waits(300, 300, 4_000))
    history.note_live_tables(11, START_MS)
    assert history.read(START_MS + STEP_MS - 1).processes == []

    site = history.read(START_MS + STEP_MS)
    step = site.history[-1]
    assert (step.at, step.live_tables) == ("2027-01-15T08:00:05.000Z", 11)
    assert (step.players, step.moves_per_second) == (7, 120)
    assert (step.wait_p50_ms, step.wait_p99_ms) == pytest.approx((7, 300), rel=0.05)
    assert [(p.service, p.cpu, p.tables, p.moves_per_second) for p in site.processes] == [
        *[("gateway", 0.25, None, None)] * 2,
        ("tables", 0.25, 5, 100),
        ("tables", 0.25, 6, 20),
    ]


def test_a_time_without_reports_is_a_gap_and_old_steps_are_dropped():
    history = History()
    hear(history, "tables 1", moves=0)
    site = history.read(START_MS + 3 * STEP_MS)
    assert [step.moves_per_second for step in site.history[-4:]] == [None, 0, None, None]
    assert (len(site.history), site.processes) == (STEPS_KEPT, [])
    later = history.read(START_MS + (STEPS_KEPT + 1) * STEP_MS).history
    assert later == [ActivityStep(step.at) for step in later]


def test_an_older_process_is_listed_without_figures_and_a_stopped_one_is_not():
    history = History()
    older = {"id": "a", "service": "tables", "place": "old", "disk": None, "stopping": False}
    history.hear(decode_report(msgspec.msgpack.encode(older)), START_MS)
    hear(history, "bots 1")
    history.hear(Report("bots 1", "bots", "1", stopping=True), START_MS)
    site = history.read(START_MS + STEP_MS)
    assert [(p.place, p.cpu, p.partitions) for p in site.processes] == [("old", None, None)]
    assert site.history[-1].moves_per_second is None


async def test_callers_share_one_check_and_a_later_one_gets_a_new_check(monkeypatch):
    monkeypatch.setattr(activity, "read_gateways_status", lambda *_: asyncio.sleep(0, object()))
    site = activity.Activity(SimpleNamespace(disk_path=None), None, None, lambda: 0)
    (shared,) = set(await asyncio.gather(*(site.status() for _ in range(50))))
    assert await site.status() is not shared
