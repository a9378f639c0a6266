"""Each Caddyfile, in a real Caddy in front of a real gateway."""

import asyncio
import stat
from contextlib import asynccontextmanager

import httpx
import pytest

from tests.deploy.files import DEPLOY, run
from tests.support.http import http_client
from tests.support.players import Api, sensible_move
from tests.support.ports import free_port
from tests.support.waiting import until
from workbench.checkers import find_checker

pytestmark = pytest.mark.slow


@pytest.fixture
def caddy_variables(probe_ports, tmp_path):
    return {
        "HOME": str(tmp_path),
        "ADMIN_SOCKET": str(tmp_path / "admin"),
        "SITE": f"http://127.0.0.1:{free_port()}",
        "PROBE_PORT": str(probe_ports["gateway"]),
    }


@pytest.fixture
def proxy(caddy_variables, start_program, tmp_path):
    @asynccontextmanager
    async def client_through(kind, *gateway_ports):
        site, config = caddy_variables["SITE"], tmp_path / "Caddyfile"
        text = (DEPLOY / f"caddy/{kind}.Caddyfile").read_text()
        config.write_text(text.replace("\treverse_proxy", "\tbind 127.0.0.1\n\treverse_proxy"))
        caddy = start_program(
            *(find_checker("caddy"), "run", "--config", config),
            GATEWAYS=" ".join(f"127.0.0.1:{each}" for each in gateway_ports),
            **caddy_variables,
        )

        async def answers():
            assert caddy.running, caddy.failure()
            try:
                return (await http.get("/healthz")).is_success
            except httpx.ConnectError:
                return False

        async with http_client(base_url=site, timeout=30) as http:
            await until(answers)
            yield http

    return client_through


@pytest.mark.parametrize("kind", ["compose", "machines"])
async def test_a_move_goes_through_the_proxy_and_is_streamed_back(kind, idle_stack, proxy):
    async with proxy(kind, idle_stack.port) as http:
        assert (await http.get("/metrics")).status_code == 404
        api = Api(http)
        table = await api.game()
        view = await table.persons_turn()
        async with (
            http.stream("GET", f"/v1/tables/{table.id}/stream?after={view['seq']}") as stream,
            api.socket(table.id, token=table.mover(view).token) as socket,
        ):
            await socket.receive()
            update = await socket.ask(**sensible_move(view))
            assert update["events"][0]["type"] == "rolled"
            assert await anext(line async for line in stream.aiter_lines() if "rolled" in line)


async def test_a_machine_whose_gateway_is_gone_is_passed_over(idle_stack, proxy):
    async with proxy("machines", free_port(), idle_stack.port) as http:
        assert [(await http.get("/healthz")).status_code for _ in range(4)] == [200] * 4


async def test_caddy_can_be_reloaded_but_not_by_other_users(
    idle_stack, proxy, caddy_variables, tmp_path
):
    # This is the `ExecReload` of Debian's caddy.service.
    reload = (find_checker("caddy"), "reload", "--config", tmp_path / "Caddyfile", "--force")
    async with proxy("machines", idle_stack.port) as http:
        for port, serves in ((free_port(), False), (idle_stack.port, True)):
            await asyncio.to_thread(run, *reload, GATEWAYS=f"127.0.0.1:{port}", **caddy_variables)
            response = await http.get("/healthz", headers={"Connection": "close"})
            assert response.is_success == serves
            mode = (tmp_path / "admin").stat().st_mode
            assert stat.S_ISSOCK(mode)
            assert not mode & (stat.S_IWGRP | stat.S_IWOTH)
