import asyncio
import json

import pytest

from tenthousand.app.tables import Tables
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.ports import listen
from tenthousand_cli.bench.stack import own_stack
from tenthousand_gateway import limits
from tenthousand_gateway.live.fan_out import Follower
from tests.support.ports import free_port
from tests.support.up import one_line_error, tenk

pytestmark = pytest.mark.slow


async def bench(home, *arguments):
    return await asyncio.to_thread(tenk, home, "bench", "--seconds", 2, *arguments)


@pytest.mark.local_programs
async def test_a_run_on_its_own_stack_prints_one_line_of_figures(tmp_path):
    done = await bench(tmp_path, "--tables", 3, "--json", "--data", tmp_path / "kept")
    assert done.returncode == 0, done.stderr
    (line,) = done.stdout.splitlines()
    report = json.loads(line)
    assert report["moves_per_s"] > 0
    assert 0 < report["p50_ms"] <= report["p99_ms"]
    assert report["services_rss_mb"] > 0
    assert (report["seq_gaps"], report["logs_lacking_events"], report["unrelayed_events"]) == (
        0,
    ) * 3
    parts = report["cpu_us_per_move_by_process"]
    assert set(parts) == {"gateway", "tables", "bots", "scheduler", "postgres", "nats"}
    assert report["cpu_us_per_move"] == pytest.approx(sum(parts.values()), abs=len(parts))
    assert report["slices"][0]["stored_events"] > report["moves"]
    assert (tmp_path / "kept" / "postgres").is_dir()


@pytest.mark.local_programs
async def test_a_service_that_fails_is_named_without_a_log_that_has_gone(tmp_path):
    with listen("127.0.0.1", port := free_port(in_a_row=4)):
        done = await asyncio.to_thread(
            tenk, tmp_path, "bench", "--tables", 1, TENK_METRICS_PORT=str(port)
        )
    assert one_line_error(done).endswith(
        f"Port {port} is taken by another program. (a run with --data keeps its logs)"
    )


@pytest.mark.local_programs
def test_a_service_that_dies_in_a_run_is_named_in_place_of_the_broken_socket(tmp_path):
    def lose_the_gateway():
        with own_stack(tmp_path) as stack:
            stack.children["gateway"].stop()
            raise Fault("A socket broke.")

    with pytest.raises(Fault, match="The gateway service failed"):
        lose_the_gateway()


async def test_a_run_on_a_deployment_shows_a_table_and_leaves_no_seat_taken(idle_stack, tmp_path):
    await idle_stack.start(rate_limits="off")
    options = ("--tables", 2, "--bots", "--watchers", 3, "--think-ms", 10)
    done = await bench(tmp_path, "--url", idle_stack.url, *options)
    assert done.returncode == 0, done.stderr
    assert "Tables: 2, a move every 10 ms, for 2 s" in done.stdout
    assert "Watchers' p99" in done.stdout
    assert "CPU" not in done.stdout  # of processes that it cannot see
    played = """SELECT count(*) FROM events WHERE type = 'rolled' AND body LIKE '%"expert"%'"""
    assert await idle_stack.sql.fetchval(played)
    deserted = """
        SELECT count(*) FROM games WHERE finished_ms IS NULL AND NOT EXISTS (
            SELECT FROM events WHERE table_id = games.table_id AND type = 'stand_in_started'
        )
    """
    assert await idle_stack.sql.fetchval(deserted) == 0


@pytest.mark.parametrize("has_bot_worker", [True, False])
async def test_a_run_counts_the_bots_moves_and_fallbacks_of_each_kind_of_table(
    idle_stack, tmp_path, has_bot_worker
):
    await idle_stack.start("gateway", "tables", *["bots"] * has_bot_worker, rate_limits="off")
    load = ("--tables", 1, "--bots", "--house-rules", 2, "--think-ms", 10, "--seconds", 8)
    done = await asyncio.to_thread(
        tenk, tmp_path, "bench", "--url", idle_stack.url, "--json", *load
    )
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    for kind in ("", "house_rules_"):
        moves = report[f"{kind}bot_moves"]
        assert moves > 0
        assert report[f"{kind}fallbacks"] == (0 if has_bot_worker else moves)


def without(event_type, read):
    async def lossy(*given):
        return [line for line in await read(*given) if event_type not in line]

    return lossy


async def test_a_gap_or_a_missing_move_fails_the_run(idle_stack, tmp_path, monkeypatch):
    await idle_stack.start(rate_limits="off")
    monkeypatch.setattr(Follower, "advance", without(b'"farkled"', Follower.advance))
    monkeypatch.setattr(Tables, "log", without(b'"banked"', Tables.log))
    done = await bench(tmp_path, "--url", idle_stack.url, "--tables", 3, "--json")
    report = json.loads(done.stdout)
    assert report["seq_gaps"] > 0
    assert report["logs_lacking_events"] > 0
    assert f"gaps that clients saw: {report['seq_gaps']:,}; logs that" in one_line_error(done)


async def test_a_deployment_that_limits_the_load_is_named_as_the_cause(
    idle_stack, tmp_path, monkeypatch
):
    monkeypatch.setattr(limits, "COMMANDS", limits.Rate(3, 60_000, "commands"))
    await idle_stack.start()
    done = await bench(tmp_path, "--url", idle_stack.url, "--tables", 2)
    assert "TENK_RATE_LIMITS=off" in one_line_error(done)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--tables", 5001), "10,002 sockets"),
        (("--tables", 0, "--watchers", 1), "Watchers need a table"),
        (("--url", "http://127.0.0.1:1", "--data", "x"), "Give one"),
        (("--url", "nowhere"), "is not an address"),
    ],
)
async def test_a_run_that_cannot_work_is_refused_before_it_starts(tmp_path, options, cause):
    assert cause in one_line_error(await bench(tmp_path, *options))
