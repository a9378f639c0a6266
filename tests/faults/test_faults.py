import pytest

from tenthousand.bus.owners import partition_of
from tenthousand.game.times import to_text
from tests.faults.checker import outage_rule
from tests.faults.run import run
from tests.faults.schedule import EVERY_FAULT, Outage, rounds

pytestmark = [pytest.mark.local_programs, pytest.mark.timeout(600)]

SHORT_RUN = [
    [("kill", "tables", False), ("kill", "gateway", False), ("freeze", "bots", False)],
    [("freeze", "tables", False), ("kill", "nats", False), ("kill", "scheduler", False)],
    [("cut_after_commit", "tables", False), ("freeze", "gateway", False), ("kill", "bots", False)],
    [("freeze", "postgres", False), ("freeze", "scheduler", False), ("freeze", "nats", False)],
    [("wipe", "nats", True), ("kill", "postgres", False)],
    [("cut_before_commit", "tables", False), ("roll", "gateway", True)],
    [("roll", "tables", True)],
]
SMALL = {"nodes": 1, "copies": 1, "tables": 30, "finish_s": 5}


@pytest.mark.long
async def test_no_seen_move_is_lost_and_no_table_sticks(tmp_path):
    found, figures = await run(tmp_path, SHORT_RUN)
    assert found == {}
    assert figures["games"] >= 100
    assert figures["timeouts"] > 0


@pytest.mark.parametrize(("sabotage", "fault"), [("fencing", "freeze"), ("order", "kill")])
@pytest.mark.slow
async def test_the_checker_catches_a_broken_safeguard(tmp_path, sabotage, fault):
    found, _ = await run(tmp_path, [[(fault, "tables", False)]], sabotage=sabotage, **SMALL)
    assert "seen_events" in found


@pytest.mark.parametrize(
    ("outage", "at_s", "breaks_it"),
    [
        (Outage(10_000, 30_000), 9, False),
        (Outage(10_000, 30_000), 20, True),
        (Outage(10_000, 30_000), 49, True),
        (Outage(10_000, 30_000), 51, False),
        (Outage(10_000, 13_000, {partition_of("t")}), 14, True),
        (Outage(10_000, 13_000, {partition_of("t") + 1}), 14, False),
    ],
)
def test_the_checker_knows_the_outage_rule(outage, at_s, breaks_it):
    opened = {"type": "table_opened", "rules": {"turn_seconds": 60}}
    log = [opened, {"type": "timed_out", "seq": 2, "at": to_text(at_s * 1000)}]
    assert any(outage_rule({"never stored": [], "t": log}, [outage])) == breaks_it


def test_a_schedule_follows_from_its_seed_and_has_every_fault():
    planned = rounds(7, 200)
    assert planned == rounds(7, 200) != rounds(8, 200)
    faults = [fault for together in planned for fault in together]
    assert (len(faults), set(faults)) == (200, set(EVERY_FAULT))
