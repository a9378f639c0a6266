"""The verdicts of `tenk status`, and a gateway's readiness."""

from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest
from msgspec.structs import replace

from tenthousand.app import health
from tenthousand.app.health import Check, Readiness, judge
from tenthousand.refusal import Refusal
from tenthousand.store import leases
from tenthousand.store.health import STUCK_MS, Figures

NATS_IS_WELL = [Check("nats", True, "answers")]
BUSY = Figures(
    table_workers=1,
    unowned_partitions=0,
    relay_lag_events=1_200,
    relay_lag_ms=STUCK_MS - 1,
    overdue_ms=STUCK_MS - 1,
    overdue_table="example",
    live_tables=3,
    stuck_tables=0,
    has_todays_seed=True,
)


def wrong(status):
    assert status.healthy == all(check.ok for check in status.checks)
    return {check.name: check.detail for check in status.checks if not check.ok}


def test_a_service_that_is_a_little_behind_is_healthy():
    assert wrong(judge(BUSY, NATS_IS_WELL)) == {}


@pytest.mark.parametrize(
    ("change", "name", "detail"),
    [
        ({"unowned_partitions": 1}, "partitions", "63 of 64 owned, by 1 worker"),
        ({"relay_lag_ms": STUCK_MS}, "relay", "1,200 events behind, the oldest by 15.0 s"),
        ({"overdue_ms": STUCK_MS}, "deadlines", "15.0 s overdue at table example"),
        ({"has_todays_seed": False}, "seed", "today has none"),
        ({"stuck_tables": 2}, "tables", "3 live, 2 stuck: see `tenk admin list --stuck`"),
    ],
)
def test_each_bad_figure_fails_its_own_check(change, name, detail):
    assert wrong(judge(replace(BUSY, **change), NATS_IS_WELL)) == {name: detail}


def test_a_server_that_is_away_fails_one_check_with_its_reason():
    assert wrong(judge(BUSY, "No route")) == {"nats": "No route"}
    status = judge("Refused", NATS_IS_WELL)
    assert (wrong(status), status.figures) == ({"postgres": "Refused"}, None)


@pytest.mark.parametrize(
    ("connected", "silent", "owned", "answering", "reason"),
    [
        (False, False, 64, True, "cannot reach NATS"),
        (True, True, 64, True, "stopped hearing"),
        (True, False, 63, True, "no worker"),
        (True, False, 64, False, "no worker"),
    ],
)
async def test_a_gateway_says_why_it_is_not_ready(
    monkeypatch, connected, silent, owned, answering, reason
):
    monkeypatch.setattr(leases, "count_owned", AsyncMock(return_value=owned))
    monkeypatch.setattr(health, "is_ready", AsyncMock(return_value=answering))
    nats, listener = SimpleNamespace(is_connected=connected), SimpleNamespace(silent=lambda: silent)
    with pytest.raises(Refusal, match=reason):
        await Readiness(None, nats, listener).check()
