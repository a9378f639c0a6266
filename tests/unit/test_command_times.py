"""How a command's time is split, and the bound on the log of slow moves."""

import time

import pytest
from structlog.testing import capture_logs

from tenthousand.bus.messages import (
    GuestCommand,
    OwnerTimes,
)
from tenthousand.bus.owners import AttemptTimes
from tenthousand_gateway.live import command_times
from tenthousand_gateway.live.command_times import MAX_LINES, CommandTimes, Timeline, split_time
from tests.support.waiting import until


@pytest.mark.parametrize(
    ("attempts", "spent"),
    [
        (
            [AttemptTimes(101, 103, 135, OwnerTimes(3, 4, 5, 6))],
            {"gateway": 7, "queued": 3, "load": 4, "decide": 5, "commit": 6, "transit": 14},
        ),
        # An older owner gives no times.
        ([AttemptTimes(101, 101, 139)], {"gateway": 1, "transit": 38}),
        # The first attempt was lost.
        (
            [AttemptTimes(101, 101), AttemptTimes(131, 131, 140, OwnerTimes(0, 0, 0, 9))],
            {"retries": 30, "commit": 9},
        ),
        # The answer came after the command was given up.
        (
            [AttemptTimes(101, 101, 150, OwnerTimes(1, 0, 0, 47)), AttemptTimes(120, 120)],
            {"queued": 1, "commit": 38},
        ),
        ([AttemptTimes(101), AttemptTimes(110, 111)], {"unanswered": 39}),
    ],
)
def test_the_parts_add_up_to_the_total(attempts, spent):
    parts = split_time(Timeline(100, 101, attempts), total_s=40)
    assert {part: seconds for part, seconds in parts.items() if seconds} == {"token": 1, **spent}


async def test_only_slow_moves_are_logged_and_a_flood_of_them_is_counted(monkeypatch):
    monkeypatch.setattr(command_times, "WINDOW_S", 0)
    times = CommandTimes(slow_ms=60_000)

    def record(command, seconds):
        timeline = Timeline(None, time.monotonic() - seconds, [])
        times.record(GuestCommand("t", "ana", command, b""), "ok", timeline)

    with capture_logs() as lines:
        record("quick", 0)
        for number in range(1_000):
            record(f"slow {number}", 9_000 if number == 500 else 61)
        await until(lambda: len(lines) > MAX_LINES)
        record("later", 61)
    *logged, left_out, later = lines
    assert [line["command"] for line in logged] == [f"slow {n}" for n in range(MAX_LINES)]
    assert (left_out["event"], left_out["count"]) == ("slow_moves_left_out", 1_000 - MAX_LINES)
    assert left_out["slowest_ms"] >= 9_000_000
    assert later["command"] == "later"
    assert (sum(times.take_waits().values()), times.take_waits()) == (1_002, {})
