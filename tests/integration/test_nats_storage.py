"""The streams fit the storage that NATS has. Unless it is told, NATS takes 75% of the free disk."""

import pytest
from nats.errors import Error as NatsError

from tenthousand.app.migration import migrate_all
from tenthousand.bus.connection import connect
from tenthousand.bus.streams import DAILY_NEWS, EVENTS, MIB, MIN_STORAGE_MIB, SEALED_EVENTS
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings
from tenthousand_cli.stack.programs import find_programs
from tests.support.own_nats import OwnNats, hosted_account
from tests.support.ports import free_port
from tests.support.waiting import until
from workbench.cluster_nats import find_cluster_nats

pytestmark = [pytest.mark.slow, pytest.mark.local_programs]


@pytest.fixture(params=["the machine's NATS", "the newer NATS"])
def program(request):
    return find_cluster_nats() if "newer" in request.param else find_programs().nats


@pytest.fixture
async def server(tmp_path):
    async with OwnNats(tmp_path) as server:
        yield server


@pytest.fixture
def settings(server, stack_database):
    return Settings(database_url=stack_database, nats_url=server.address)


async def sizes_mib(settings):
    async with connect(settings, "test") as nats:
        await nats.jetstream().publish("tenk.events.t.rolled", b"{}")
        streams = {info.config.name: info.config for info in await nats.jetstream().streams_info()}
    return [streams[name].max_bytes // MIB for name in (EVENTS, SEALED_EVENTS, DAILY_NEWS)]


@pytest.mark.parametrize(
    ("storage_mib", "expected"),
    [(1200, [512, 128, 1]), (300, [128, 32, 1]), (MIN_STORAGE_MIB, [4, 1, 1])],
)
async def test_the_streams_fit_a_small_disk(server, settings, program, storage_mib, expected):
    await server.start(jetstream=f"max_file_store: {storage_mib * MIB}", program=program)
    assert f"TENK_EVENTS keeps {expected[0]} MiB" in await migrate_all(settings)
    assert await sizes_mib(settings) == expected
    assert await migrate_all(settings) is None


async def test_a_disk_that_is_too_small_is_named(server, settings, program):
    await server.start(jetstream=f"max_file_store: {MIN_STORAGE_MIB * MIB - 1}", program=program)
    with pytest.raises(Fault, match="NATS's disk is too full"):
        await migrate_all(settings)


async def test_the_streams_still_work_on_a_disk_that_has_since_filled(server, settings, program):
    await server.start(jetstream="max_file_store: 2GB", program=program)
    assert await migrate_all(settings) is None
    assert await sizes_mib(settings) == [1024, 256, 1]
    await server.start(jetstream="max_file_store: 300MB", program=program)
    await migrate_all(settings)
    await sizes_mib(settings)
    async with connect(settings, "test") as nats:
        assert (await nats.jetstream().stream_info(EVENTS)).state.messages == 2


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({"disk_storage": 100 * MIB, "max_bytes_required": True}, [64, 16, 1]),
        ({"disk_storage": 2000 * MIB, "disk_max_stream_bytes": 40 * MIB}, [32, 8, 1]),
        ({"tiered_limits": {"R1": {"disk_storage": 100 * MIB}}}, [64, 16, 1]),
    ],
)
async def test_the_streams_fit_a_hosted_account(server, settings, program, limits, expected):
    creds = server.folder / "user.creds"
    await server.start(hosted_account(creds, **limits), program=program)
    settings = settings.model_copy(update={"nats_creds_path": creds})
    await migrate_all(settings)
    assert await sizes_mib(settings) == expected


async def test_the_streams_fit_the_small_disks_of_a_cluster(server, settings, tmp_path):
    async def both_have_joined():
        async with connect(settings, "test") as nats:
            jetstream = nats.jetstream(timeout=1)
            try:
                await jetstream.add_stream(name="TRIAL", num_replicas=2)
                return await jetstream.delete_stream("TRIAL")
            except NatsError:
                return False

    ports = free_port(), free_port()
    async with OwnNats(tmp_path / "second") as second:
        for each, (own, other) in ((server, ports), (second, ports[::-1])):
            cluster = f'name: c, listen: "127.0.0.1:{own}", routes: ["nats://127.0.0.1:{other}"]'
            config = f"server_name: s{own}\ncluster {{ {cluster} }}"
            await each.start(config, jetstream="max_file_store: 300MB", program=find_cluster_nats())
        await until(both_have_joined)
        await migrate_all(settings.model_copy(update={"stream_replicas": 2}))
        # A cluster learns of each reservation late, so it may accept a larger sum than this.
        assert max(await sizes_mib(settings)) <= 300
