"""`tenk up` on a disk that really fills."""

import asyncio
import json
import os
import subprocess
from contextlib import asynccontextmanager, suppress

import asyncpg
import pytest
from nats.errors import Error as NatsError

from tenthousand.bus.connection import connect
from tenthousand.runtime.settings import Settings
from tenthousand.runtime.tasks import background, every
from tenthousand.store.database import FAILURES
from tenthousand_cli.stack.child import MAX_LOG_BYTES
from tenthousand_cli.stack.services import SERVICES
from tests.faults.disk import private_disk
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
    with private_disk("2g") as disk:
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


async def until_postgres_exits(up, postgres):
    """Postgres recovers from a panic if it finds room for a moment, so one may not be enough."""

    async def has_exited():
        await use_up_the_write_ahead_log(up)
        return not alive(postgres)

    await until(has_exited)


async def stores_a_message(up):
    """The message needs new pages, and goes to the stream that the test does not read."""
    async with connect(settings_of(up), "test") as bus:
        with suppress(NatsError):
            return await bus.jetstream(timeout=2).publish("tenk_private.events.a.b", bytes(100_000))
    return None


def settings_of(up):
    return Settings(nats_url=up.settings["TENK_NATS_URL"])


async def until_recovered(up, nats_server):
    await until(lambda: not alive(nats_server), RECOVERY_S)
    await until_healthy(up)


@pytest.mark.long
@pytest.mark.timeout(600)
async def test_a_full_data_folder_gives_503s_and_all_recovers_when_there_is_room(up, disk):
    up.data = disk.path / "data"
    await up.start(TENK_RATE_LIMITS="off", TENK_LOG_LEVEL="debug")
    services = {name: up.child(name).pid for name in SERVICES}
    async with http_client(base_url=up.url, timeout=30) as http:
        api = Api(http)
        table = await api.game(1, bots=["easy"], rules={**QUICK, "turn_seconds": 0})
        await table.move()

        def open_table():
            return table.guests[0].post("/v1/tables", json={"preset": "classic"})

        nats_server = up.child("nats-server")
        async with kept_full(disk):
            assert not await stores_a_message(up)
            await until_refused(open_table)
            await until_refused(lambda: http.get("/readyz"))
            assert (await wrong(up))["disks"].startswith(f"nearly full: {up.data} on ")
        disk.free()
        await until_recovered(up, nats_server)
        assert await stores_a_message(up)
        await table.move()

        postgres, nats_server = up.child("postgres"), up.child("nats-server")
        async with kept_full(disk):
            await until_postgres_exits(up, postgres)
            for _ in range(30):  # enough lines to fill the last page of the gateway's log
                for response in await asyncio.gather(
                    open_table(),
                    http.post("/v1/guests", json={"name": "Bo"}),
                    *map(http.get, ("/readyz", "/v1/daily", f"/v1/tables/{table.id}/events")),
                ):
                    assert refusal(response) == (503, "unavailable")
            assert {"postgres", "disks"} <= set(await wrong(up))
        free_mib(disk, 400)  # less than the streams were first given
        await until_recovered(up, nats_server)
        await table.finish()
        log = await table.log()

    assert_finished_and_fair(log)
    assert {name: up.child(name).pid for name in SERVICES} == services
    async with connect(settings_of(up), "test") as bus:
        await (await stream_consumer(bus)).has(log)


async def test_a_nearly_full_disk_only_warns_and_a_full_one_fails_commits(up, disk):
    await up.start()
    await up.stop()
    # Unlike shutil.move, mv keeps the files' owner.
    await asyncio.to_thread(subprocess.check_call, ["mv", up.data / "postgres", disk.path])
    (up.data / "postgres").symlink_to(disk.path / "postgres")
    disk.fill()
    free_mib(disk, 150)
    await up.start(TENK_RATE_LIMITS="off")
    said = await wrong(up)
    assert set(said) == {"disks"}
    assert said["disks"].startswith(f"nearly full: {up.data / 'postgres'} on ")

    async with http_client(base_url=up.url, timeout=30) as http:
        ana = await Api(http).guest()
        async with kept_full(disk):
            await until_refused(lambda: ana.post("/v1/tables", json={"preset": "classic"}))
            reason = "Commits fail: Postgres's disk is full."
            assert (await wrong(up))["commits"] == reason
            assert (await http.get("/readyz")).json()["detail"] == reason
        disk.free()
        await until_healthy(up)


async def test_logs_are_rotated_and_a_nats_that_hangs_is_restarted(up):
    await up.start()
    hung = up.child("nats-server")
    hung.suspend()
    for name in (*SERVICES, "postgres", "nats"):
        log = up.data / "logs" / f"{name}.log"
        with log.open("ab") as file:
            file.write(b"a line\n" * (MAX_LOG_BYTES // 6))
        await until(lambda log=log: log.stat().st_size < MAX_LOG_BYTES)
        assert MAX_LOG_BYTES / 2 < log.with_suffix(".log.1").stat().st_size < MAX_LOG_BYTES * 1.2
    await until_recovered(up, hung)
    assert "Restarting NATS, because JetStream does not answer." in up.output
