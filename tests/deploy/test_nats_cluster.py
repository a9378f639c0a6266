"""`nats.conf`, with the variables that each kind of deployment gives it."""

import asyncio
import re
import shutil

import httpx
import nats
import pytest
from nats.aio.client import ServerVersion
from nats.errors import Error as NatsError
from pydantic import SecretStr

from tenthousand.app.migration import cluster_warning, migrate_all
from tenthousand.bus.online_bots import OnlineBots
from tenthousand.bus.streams import EVENTS, ensure_streams
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings
from tenthousand_cli.stack.programs import environment_for, find_programs
from tests.deploy.files import (
    ADDRESSES,
    COMPOSE,
    CONTAINERS,
    DEPLOY,
    PASSWORD,
    attempt,
    configure_machine,
    run,
)
from tests.support.http import http_client
from tests.support.ports import free_port
from tests.support.waiting import until
from workbench.cluster_nats import find_cluster_nats

pytestmark = [pytest.mark.slow, pytest.mark.local_programs]


@pytest.fixture
def config(tmp_path):
    users = tmp_path / "users/users.conf"
    users.parent.mkdir()
    url = f"nats://tenk:{PASSWORD}@127.0.0.1:4222"
    run("tenk", "admin", "nats-users", TENK_NATS_URL=url, TENK_NATS_USERS_PATH=str(users))
    return shutil.copy(DEPLOY / "nats/nats.conf", tmp_path)


def test_nats_accepts_what_compose_and_kubernetes_give_it(config):
    program = find_programs().nats
    in_a_pod = {each["name"]: each.get("value", "nats-0") for each in CONTAINERS["nats"]["env"]}
    for variables in (COMPOSE["services"]["nats-1"]["environment"], in_a_pod):
        filled = {
            name: re.sub(r"\$[{(]ROUTE_PASSWORD.*?[})]", PASSWORD, value)
            for name, value in variables.items()
        }
        assert "$" not in "".join(filled.values())
        run(program, "-t", "--config", config, **filled, **environment_for(program))


@pytest.mark.parametrize(
    ("version", "replicas", "warns"),
    [("2.9.10", 3, True), ("2.9.10", 1, False), ("2.10.27", 2, True), ("2.15.1", 3, False)],
)
def test_only_a_cluster_of_old_servers_gets_a_warning(version, replicas, warns):
    assert (
        f"NATS {version}," in (cluster_warning(ServerVersion(version), replicas) or "")
    ) == warns


def test_compose_and_kubernetes_name_a_nats_that_gets_no_warning():
    (image,) = {COMPOSE["services"]["nats-1"]["image"], CONTAINERS["nats"]["image"]}
    assert cluster_warning(ServerVersion(image.removeprefix("nats:")), 3) is None


async def test_three_machines_form_a_cluster_that_outlasts_one(
    tmp_path, config, start_program, stack_database, monkeypatch
):
    places = [f"{address}:{port}" for address in ADDRESSES for port in (4222, 6222, 8222)]
    here = {place: f"127.0.0.1:{free_port()}" for place in places}

    def on_loopback(text):
        return re.sub(r"[\d.]+:\d222", lambda place: here[place[0]], text)

    program, servers = find_cluster_nats(), []
    for address in ADDRESSES:
        files = configure_machine(tmp_path / address, address)
        variables = {name: on_loopback(value) for name, value in files["nats"].items()}
        variables |= {"NATS_STORE": f'"{tmp_path / address}"', **environment_for(program)}
        servers.append(start_program(program, "--config", config, **variables))

    async def all_pass(probe):
        path = CONTAINERS["nats"][probe]["httpGet"]["path"]
        urls = [on_loopback(f"http://{address}:8222{path}") for address in ADDRESSES]
        assert all(server.running for server in servers), servers[0].failure()
        async with http_client() as http:
            try:
                return all([(await http.get(url)).is_success for url in urls])
            except httpx.ConnectError:
                return False

    await until(lambda: all_pass("readinessProbe"))
    assert await all_pass("livenessProbe")

    urls = on_loopback(files["tenk"]["TENK_NATS_URL"]).split(",")
    async with await nats.connect(urls[-1]) as client:
        jetstream = client.jetstream(timeout=1)

        async def has_three_replicas():
            try:
                await ensure_streams(jetstream, int(files["tenk"]["TENK_STREAM_REPLICAS"]))
                cluster = (await jetstream.stream_info(EVENTS)).cluster
            except (NatsError, TimeoutError):
                return False
            return [replica.current for replica in cluster.replicas or []] == [True, True]

        async def holds_the_event():
            try:
                return (await jetstream.get_msg(EVENTS, 1)).data == b"kept"
            except (NatsError, TimeoutError):
                return False

        await until(has_three_replicas)
        async with await nats.connect(urls[0]) as on_another_server:
            await on_another_server.subscribe("tenk.bots.careful", queue="careful")
            assert await until(OnlineBots(client).subscribed) == {"careful"}
        servers_only = {"TENK_DATABASE_URL": stack_database, "TENK_NATS_URL": ",".join(urls)}
        done = await asyncio.to_thread(attempt, "tenk", "migrate", **servers_only)
        warning = cluster_warning(client.connected_server_version, 3)
        assert (done.returncode, done.stderr.strip() or None) == (0, warning)

        monkeypatch.setattr("tenthousand.app.migration.MIN_CLUSTER_VERSION", (99, 0, 0))
        servers_at = {"database_url": SecretStr(stack_database), "nats_url": SecretStr(urls[0])}
        assert "Use NATS 99.0.0" in await migrate_all(Settings(**servers_at))
        with pytest.raises(Fault, match=r"a server for each replica\? .* Use NATS 99\.0\.0"):
            await migrate_all(Settings(**servers_at, stream_replicas=5))

        (subject,) = (await jetstream.stream_info(EVENTS)).config.subjects
        await jetstream.publish(subject.replace(">", "any"), b"kept", timeout=10)
        servers[0].stop()
        await until(holds_the_event)

    reader, writer = await asyncio.open_connection(*here[f"{ADDRESSES[1]}:4222"].split(":"))
    assert b'"auth_required":true' in await reader.readline()
    writer.close()
    await writer.wait_closed()
