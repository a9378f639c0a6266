"""`tenk up`, as real processes."""

import json
import signal
import socket
import stat
from urllib.parse import urlsplit

import asyncpg
import httpx
import nats
import psutil
import pytest

from tests.support.logs import assert_finished_and_fair
from tests.support.players import QUICK, sensible_move
from tests.support.ports import free_port
from tests.support.readers import stream_consumer
from tests.support.up import alive, one_line_error, tenk
from tests.support.waiting import until

pytestmark = [pytest.mark.slow, pytest.mark.local_programs]


def listening(up):
    sockets = [s for child in filter(alive, up.descendants()) for s in connections(child)]
    return {tuple(s.laddr) for s in sockets if s.status == psutil.CONN_LISTEN}


def connections(process):
    try:
        return process.net_connections()
    except psutil.Error:  # a backend that has just ended
        return []


def server_addresses(up):
    urls = (up.settings["TENK_DATABASE_URL"], up.settings["TENK_NATS_URL"])
    return {("127.0.0.1", urlsplit(url).port) for url in urls}


async def test_the_stack_is_private_and_ctrl_c_stops_all_of_it(up, up_api):
    assert up.url in up.output
    assert stat.S_IMODE((up.data / "env").stat().st_mode) == 0o600
    assert listening(up) - server_addresses(up) == {("127.0.0.1", up.port)}
    passwords = [urlsplit(up.settings[n]).password for n in ("TENK_DATABASE_URL", "TENK_NATS_URL")]
    with pytest.raises(asyncpg.InvalidPasswordError):
        await asyncpg.connect(up.settings["TENK_DATABASE_URL"].replace(passwords[0], "wrong"))
    with socket.create_connection(("127.0.0.1", urlsplit(up.settings["TENK_NATS_URL"]).port)) as s:
        assert b'"auth_required":true' in s.recv(4096)

    second = tenk(up.home, "up", "--data", up.data, "--port", free_port())
    assert f"{up.data} is in use" in one_line_error(second)

    table = await up_api.game(1, bots=["easy"], rules=QUICK)
    await table.finish()
    secrets = [*passwords, table.guests[0].token, (await table.log())[-1]["seed"]]
    children = up.descendants()
    command_lines = str([up.child(name).cmdline() for name in ("postgres", "nats-server", "bots")])
    await up.stop()
    assert up.process.returncode == 0
    assert not any(map(alive, children))
    logs = "".join(file.read_text() for file in (up.data / "logs").iterdir())
    assert not any(secret in logs + up.output + command_lines for secret in secrets)
    assert '"level": "error"' not in logs
    assert "Traceback" not in logs


async def test_lan_opens_the_gateway_alone_and_kill_9_leaves_no_orphans(up):
    await up.start("--lan")
    assert listening(up) - server_addresses(up) == {("0.0.0.0", up.port)}
    children = up.descendants()
    await up.stop(signal.SIGKILL)
    await until(lambda: not any(map(alive, children)))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill -9"])
async def test_a_first_start_that_is_cut_short_does_no_harm(up, how):
    up.launch()
    await until((up.data / "postgres" / "new" / "PG_VERSION").exists)
    children = up.descendants()
    await up.stop(how)
    await until(lambda: not any(map(alive, children)))
    assert "Traceback" not in up.output
    await up.start()


async def test_any_child_that_dies_is_restarted_and_the_game_goes_on(up, up_api):
    table = await up_api.game(1, bots=["medium"], rules={"turn_seconds": 0})

    async def commits_a_command(name):
        try:
            return (await table.guests[0].send(table.id, type="join", id=name)).is_success
        except httpx.TransportError:
            return False

    for name in ("gateway", "tables", "bots", "scheduler", "nats-server", "postgres"):
        await table.move()
        victim = up.child(name)
        family = [victim, *victim.children()]
        victim.kill()
        await until(lambda family=family: not any(map(alive, family)))
        await until(lambda name=name: up.child(name))
        await until(lambda name=name: commits_a_command(name))
    await table.finish()
    log = await table.log()
    assert_finished_and_fair(log)
    assert up.output.count("service stopped") == 4
    async with await nats.connect(up.settings["TENK_NATS_URL"]) as bus:
        await (await stream_consumer(bus)).has(log)


def test_a_taken_port_gets_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = tenk(tmp_path, "up", "--port", port)
    assert f"Port {port} is taken" in one_line_error(done)


def test_missing_programs_get_one_line(tmp_path):
    done = tenk(tmp_path, "up", "--port", free_port(), TENK_PROGRAMS_PATH=str(tmp_path))
    assert "Cannot find Postgres 14 or later and nats-server 2.9.10" in one_line_error(done)


def test_a_data_folder_that_is_a_file_gets_one_line(tmp_path):
    (tmp_path / "file").touch()
    done = tenk(tmp_path, "up", "--port", free_port(), "--data", tmp_path / "file")
    assert "as the data folder" in one_line_error(done)


def test_files_that_the_stack_did_not_make_are_not_written_over(tmp_path):
    (tmp_path / "env").write_text("mine")
    done = tenk(tmp_path, "up", "--port", free_port(), "--data", tmp_path)
    assert "holds `env`" in one_line_error(done)
    assert (tmp_path / "env").read_text() == "mine"


async def test_nats_restarting_just_after_a_bank_loses_nothing_and_restarts_no_service(up, up_api):
    table = await up_api.game(1, preset="solo", bots=["easy"], rules={"opening": 0})
    services = {name: up.child(name).pid for name in ("gateway", "tables", "bots", "scheduler")}
    async with up_api.socket(table.id, after=0) as socket:
        view = await table.play_until(lambda view: sensible_move(view)["type"] == "bank")
        _, banked, *_ = (await table.guests[0].do(table.id, **sensible_move(view)))["events"]
        up.child("nats-server").kill()
        await socket.receive_until(
            lambda view: view["seq"] > banked["seq"] + 1 and view["turn"]["seat"] == 0
        )
    assert banked in socket.events

    bus = await nats.connect(up.settings["TENK_NATS_URL"])
    kept = await bus.jetstream().subscribe(f"tenk.events.{table.id}.banked", ordered_consumer=True)
    while json.loads((await kept.next_msg(timeout=30)).data) != banked:
        pass
    await bus.close()
    assert {name: up.child(name).pid for name in services} == services
