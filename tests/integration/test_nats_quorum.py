"""A client leaves a server that has no majority. `make machines` cuts a real cluster in two."""

import nats
import pytest

from tenthousand.bus.login import Login
from tenthousand.bus.quorum import leave_isolated_server
from tests.support.own_nats import OwnNats
from tests.support.ports import free_port
from tests.support.waiting import until

pytestmark = [pytest.mark.slow, pytest.mark.local_programs]


def cut_off(name):
    """The configuration of a server whose peers never answer."""
    routes = ", ".join(f"nats://127.0.0.1:{free_port()}" for _ in range(2))
    cluster = f'name: tenk, listen: "127.0.0.1:{free_port()}", routes: [{routes}]'
    return f"server_name: {name}\ncluster {{ {cluster} }}"


async def test_a_client_moves_only_when_another_server_has_a_majority(tmp_path):
    async with OwnNats(tmp_path / "own") as own, OwnNats(tmp_path / "other") as other:
        await own.start(cut_off("own"))
        await other.start(cut_off("other"))
        login = Login([f"nats://{server.address}" for server in (own, other)])
        async with await nats.connect(login.servers[0], reconnect_time_wait=0.05) as client:
            client.set_server_pool(login.servers)
            await leave_isolated_server(client, login)
            assert client.stats["reconnects"] == 0

            async def has_moved():
                await leave_isolated_server(client, login)
                return client.is_connected and client.connected_url.port == other.port

            await other.start()
            await until(has_moved)
