"""Each Caddyfile, in a real Caddy in front of a real gateway."""

import asyncio
import re
import stat
from contextlib import asynccontextmanager

import httpx
import pytest
from websockets.asyncio.client import connect

from tests.deploy.files import ADDRESSES, COMPOSE, DEPLOY, PROJECT, configure_machine, run
from tests.support.http import http_client
from tests.support.players import Api, Socket, sensible_move
from tests.support.ports import free_port
from tests.support.waiting import until
from workbench.checkers import find_checker

pytestmark = pytest.mark.slow


def caddyfile(kind):
    return (DEPLOY / f"caddy/{kind}.Caddyfile").read_text()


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
    async def client_through(text, *gateway_ports, base_path=""):
        site, config = caddy_variables["SITE"] + base_path, tmp_path / "Caddyfile"
        config.write_text(text.replace("{$SITE} {", "{$SITE} {\n\tbind 127.0.0.1"))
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
    async with proxy(caddyfile(kind), idle_stack.port) as http:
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


async def test_the_manuals_examples_serve_a_sub_path_and_keep_the_console_private(
    idle_stack, proxy
):
    manual = (PROJECT / "docs/deploying.md").read_text()
    sub_path, private = re.findall(r"```caddyfile\n(.*?)```", manual, re.DOTALL)
    block = sub_path.replace("reverse_proxy 127.0.0.1:10000", private + "reverse_proxy {$GATEWAYS}")
    await idle_stack.restart("gateway", public_url="https://club.example/dice")
    text = "{\nadmin off\n}\n{$SITE} {\n" + block + "}\n"
    async with proxy(text, idle_stack.port, base_path="/dice") as http:
        table = await Api(http).game()
        view = await table.persons_turn()
        url = f"ws://127.0.0.1:{http.base_url.port}/dice/v1/tables/{table.id}/socket"
        async with connect(url) as connection:
            socket = Socket(connection)
            await socket.send(type="hello", token=table.mover(view).token)
            await socket.receive()
            assert (await socket.ask(**sensible_move(view)))["events"][0]["type"] == "rolled"
        for path in ("/console", "/console/", "/v1/operator/me", "/v1//%6Fperator/me"):
            answer = await http.get(path)
            assert (answer.status_code, answer.text) == (404, ""), path


def test_the_layouts_give_caddy_the_public_url_without_its_path(tmp_path):
    script = COMPOSE["services"]["proxy"]["command"][-1].replace("$$", "$").partition("caddy")[0]
    for given, site in {":80": ":80", "https://club.example/dice": "https://club.example"}.items():
        assert run("sh", "-c", f"{script} printenv SITE", SITE=given) == f"{site}\n"
    files = configure_machine(tmp_path, ADDRESSES[0], "https://club.example/dice")
    assert files["caddy"]["SITE"] == "https://club.example"
    assert files["tenk"]["TENK_PUBLIC_URL"] == "https://club.example/dice"


async def test_a_machine_whose_gateway_is_gone_is_passed_over(idle_stack, proxy):
    async with proxy(caddyfile("machines"), free_port(), idle_stack.port) as http:
        assert [(await http.get("/healthz")).status_code for _ in range(4)] == [200] * 4


async def test_caddy_can_be_reloaded_but_not_by_other_users(
    idle_stack, proxy, caddy_variables, tmp_path
):
    # This is the `ExecReload` of Debian's caddy.service.
    reload = (find_checker("caddy"), "reload", "--config", tmp_path / "Caddyfile", "--force")
    async with proxy(caddyfile("machines"), idle_stack.port) as http:
        for port, serves in ((free_port(), False), (idle_stack.port, True)):
            await asyncio.to_thread(run, *reload, GATEWAYS=f"127.0.0.1:{port}", **caddy_variables)
            response = await http.get("/healthz", headers={"Connection": "close"})
            assert response.is_success == serves
            mode = (tmp_path / "admin").stat().st_mode
            assert stat.S_ISSOCK(mode)
            assert not mode & (stat.S_IWGRP | stat.S_IWOTH)
