"""Trouble that does not stop play: `tenk status` and the alerts fail, and `/readyz` only warns."""

import os
import signal

import pytest

from tenthousand.app.health import read_status
from tenthousand.runtime.clock import system_clock
from tenthousand.runtime.disks import Disk
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings
from tenthousand_tables.service import serve
from tests.faults.cluster import running_cluster
from tests.support.guards import metric
from tests.support.http import http_client
from tests.support.players import Api, ok, refusal
from tests.support.ports import free_port
from tests.support.waiting import until


async def until_wrong(settings, *names, saying=()):
    """Wait until just these checks fail, and until what they say has each of these texts.

    A check fails with its first fault, so it may name a second fault only a moment later.
    """
    details = {}

    async def only_these_fail():
        details.clear()
        status = await read_status(settings)
        details.update({check.name: check.detail for check in status.checks if not check.ok})
        said = " ".join(details.values())
        return set(details) == set(names) and all(text in said for text in saying)

    try:
        await until(only_these_fail, 60)
    except AssertionError as error:
        error.add_note(str(details))
        raise


async def until_warned(api, *warnings):
    async def has_these_warnings():
        response = await api.http.get("/readyz")
        return response.is_success and response.json().get("warnings", []) == list(warnings)

    await until(has_these_warnings)


async def test_a_nearly_full_disk_is_a_warning(api, stack, monkeypatch, tmp_path):
    assert ok(await api.http.get("/readyz?strict=true")) == {"status": "ready"}
    assert refusal(await api.http.get("/readyz?strict=1")) == (400, "invalid")
    monkeypatch.setenv("TENK_DISK_PATH", str(tmp_path))
    monkeypatch.setattr(Disk, "nearly_full", True)  # `test_full_disk.py` fills a real one
    await stack.restart("bots")
    await until_warned(api, "A disk is nearly full.")
    assert refusal(await api.http.get("/readyz?strict=true")) == (503, "unavailable")
    await until_wrong(stack.settings(), "disks", saying=[f"nearly full: {tmp_path} on "])
    await stack.restart("scheduler")
    await until(lambda: metric("tenk_check_failing", check="disks") == 1)
    await stack.stop("scheduler")
    await until_warned(api, "No scheduler answers.")


async def test_a_wrong_disk_path_stops_a_worker_before_it_connects(tmp_path):
    nowhere = f"127.0.0.1:{free_port()}"
    urls = {"database_url": f"postgresql://{nowhere}/tenk", "nats_url": f"nats://{nowhere}"}
    with pytest.raises(Fault, match="TENK_DISK_PATH: cannot find"):
        async with serve(Settings(**urls, disk_path=tmp_path / "typo"), system_clock):
            pass


@pytest.mark.slow
@pytest.mark.local_programs
async def test_frozen_workers_and_lost_nats_servers_are_named_until_they_are_back(tmp_path):
    async with running_cluster(tmp_path) as cluster, http_client(trust_env=False) as http:
        http.base_url, api, settings = cluster.gateways[0], Api(http), cluster.settings()

        async def until_alerted(check):
            async def is_failing():
                page = await http.get(cluster.probes["scheduler-1"] + "/metrics")
                return f'tenk_check_failing{{check="{check}"}} 1.0' in page.text

            await until(is_failing)

        await until_wrong(settings)
        frozen = [cluster.of("bots")[0], cluster.of("tables")[0]]
        for worker in frozen:
            worker.signal(signal.SIGSTOP)
        await until_warned(api, "A process has fallen silent.")
        await until_alerted("processes")
        names = [f"{each.kind} (pid {each.child.pid} on {os.uname().nodename})" for each in frozen]
        await until_wrong(settings, "processes", saying=names)

        frozen[0].signal(signal.SIGCONT)
        await frozen[1].kill()
        frozen[1].start()
        await cluster.of("bots")[1].stop()
        await until_wrong(settings)

        server = cluster.of("nats")[2]
        await server.kill()
        await until_alerted("nats")
        await until_warned(api, "NATS has lost a server or a stream.")
        await until_wrong(settings, "nats", saying=[cluster.nats_urls[2].removeprefix("nats://")])
        server.start()
        await until_wrong(settings)
        await until_warned(api)

        server.signal(signal.SIGSTOP)
        await until_alerted("nats")
        server.signal(signal.SIGCONT)
