"""`tenk up` on a disk that really fills."""

import asyncio
import json
import os
from contextlib import ExitStack, asynccontextmanager, suppress

import asyncpg
import nats
import pytest

from tenthousand.runtime.tasks import background, every
from tenthousand.store.database import FAILURES
from tenthousand_cli.stack.child import MAX_LOG_BYTES
from tenthousand_cli.stack.services import SERVICES
from tests.faults.disk import NoDisk, small_disk
from tests.support.forked import tenk
from tests.support.http import http_client
from tests.support.logs import assert_finished_and_fair
from tests.support.players import QUICK, Api, refusal
from tests.support.readers import stream_consumer
from tests.support.up import alive
from tests.support.waiting import until

pytestmark = [pytest.mark.slow, pytest.mark.local_programs]

RECOVERY_S = 90


@pytest.fixture
async def disk(up):
    with ExitStack() as mounted:
        try:
            disk = mounted.enter_context(small_disk())
        except NoDisk as reason:
            pytest.skip(str(reason))
        up.data = disk.path / "data"
        yield disk
        if up.process is not None and up.process.poll() is None:
            await up.stop()


@asynccontextmanager
async def kept_full(disk):
    async def fill():
        await asyncio.to_thread(disk.fill)

    await fill()
    async with background(every(0.2, fill)):  # Postgres frees some room by itself
        yield


def free_mib(disk, mib):
    filler = disk.path / "filler"
    os.truncate(filler, filler.stat().st_size - mib * 1024**2)


async def wrong(up):
    report = json.loads((await asyncio.to_thread(tenk, up.home, "status", "--json")).stdout)
    return {check["name"]: check["detail"] for check in report["checks"] if not check["ok"]}


async def until_healthy(up):
    async def is_healthy():
        return not await wrong(up)

    await until(is_healthy, RECOVERY_S)


async def until_refused(request):
    async def is_refused():
        response = await request()
        if not response.is_success:
            assert refusal(response) == (503, "unavailable")
        return not response.is_success

    await until(is_refused)


async def use_up_the_write_ahead_log(up):
    """Postgres panics once it needs a new file for that log."""
    with suppress(*FAILURES):
        connection = await asyncpg.connect(up.settings["TENK_DATABASE_URL"])
        try:
            for _ in range(20):
                await connection.execute("SELECT pg_logical_emit_message(true, '', '')")
                await connection.execute("SELECT pg_switch_wal()")
            pytest.fail("Postgres did not panic")
        finally:
            connection.terminate()


@pytest.mark.long
@pytest.mark.timeout(600)
async def test_a_full_data_folder_gives_503s_and_all_recovers_when_there_is_room(up, disk):
    await up.start(TENK_RATE_LIMITS="off", TENK_LOG_LEVEL="debug")
    services = {name: up.child(name).pid for name in SERVICES}
    async with http_client(base_url=up.url, timeout=30) as http:
        api = Api(http)
        table = await api.game(1, bots=["easy"], rules={**QUICK, "turn_seconds": 0})
        (ana,) = table.guests
        await table.move()

        def open_table():
            return ana.post("/v1/tables", json={"preset": "classic"})

        async with kept_full(disk):
            await until_refused(open_table)
            ready = await http.get("/readyz")
            assert refusal(ready) == (503, "unavailable")
            said = await wrong(up)
            assert ready.json()["detail"] == said["commits"]
            assert said["commits"] == "Commits fail: Postgres's disk is full."
            assert said["disks"].startswith(f"nearly full: {up.data} on ")
        disk.free()
        await until_healthy(up)
        assert (await http.get("/readyz?strict=true")).is_success
        await table.move()

        postgres = up.child("postgres")
        async with kept_full(disk):
            await use_up_the_write_ahead_log(up)
            await until(lambda: not alive(postgres))
            for _ in range(30):  # enough lines to fill the last page of the gateway's log
                for response in await asyncio.gather(
                    open_table(),
                    http.post("/v1/guests", json={"name": "Bo"}),
                    *map(http.get, ("/readyz", "/v1/daily", f"/v1/tables/{table.id}/events")),
                ):
                    assert refusal(response) == (503, "unavailable")
            assert {"postgres", "disks"} <= set(await wrong(up))
        free_mib(disk, 400)  # less than the streams were first given
        await until_healthy(up)
        await table.finish()
        log = await table.log()

    assert_finished_and_fair(log)
    assert {name: up.child(name).pid for name in SERVICES} == services
    async with await nats.connect(up.settings["TENK_NATS_URL"]) as bus:
        await (await stream_consumer(bus)).has(log)


async def test_a_nearly_full_disk_does_not_stop_a_start_and_logs_are_rotated(up, disk):
    await up.start()
    await up.stop()
    disk.fill()
    free_mib(disk, 150)
    await up.start()
    assert set(await wrong(up)) == {"disks"}

    logs = [up.data / "logs" / f"{name}.log" for name in (*SERVICES, "postgres", "nats")]
    for log in logs:
        with log.open("ab") as file:
            file.write(b"a line\n" * (MAX_LOG_BYTES // 6))
        await until(lambda log=log: log.stat().st_size < MAX_LOG_BYTES)
        assert MAX_LOG_BYTES / 2 < log.with_suffix(".log.1").stat().st_size < MAX_LOG_BYTES * 1.01


async def test_a_nats_that_hangs_is_restarted(up):
    await up.start()
    hung = up.child("nats-server")
    hung.suspend()
    await until(lambda: not alive(hung), RECOVERY_S)
    await until_healthy(up)
    assert "Restarting NATS, because JetStream does not answer." in up.output
