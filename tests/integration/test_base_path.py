"""The site under a base path, behind a proxy that strips it and one that passes it on."""

import asyncio
import json
import re

import pytest
import segno
from prometheus_client import REGISTRY

from tenthousand import client as tenk_client
from tests.support.base_path_proxy import behind_a_proxy
from tests.support.forked import tenk
from tests.support.http import http_client
from tests.support.images import qr_of
from tests.support.players import Api, ok, refusal
from tests.support.up import tenk as tenk_process

both_kinds = pytest.mark.parametrize("strips", [True, False], ids=["stripped", "passed on"])


def links_in(page):
    return re.findall(r'(?:href|src)="([^"]+)"', page.text)


def addresses_answered():
    labels = {"route": "/v1/address", "status": "200"}
    return REGISTRY.get_sample_value("tenk_http_requests_total", labels) or 0


@both_kinds
async def test_pages_links_and_the_api_stay_under_the_base_path(idle_stack, strips):
    async with (
        behind_a_proxy(idle_stack, strips=strips) as proxy,
        http_client(base_url=proxy.site) as http,
        http_client(base_url=idle_stack.url) as direct,
    ):
        site = proxy.site
        home, console = await http.get(site), await http.get("/console")
        assert home.text == (await http.get("/")).text == (await direct.get("/")).text
        manifest = (await http.get("/web/manifest.webmanifest")).json()
        assert [manifest[key] for key in ("id", "scope", "start_url")] == ["/dice/"] * 3
        icons = [icon["src"] for icon in manifest["icons"]]
        for link in {*links_in(home), *links_in(console), *icons}:
            assert (await http.head(proxy.url + link)).status_code == 200, link

        invitation = (await http.get("/join/K7QXM4")).text
        assert f'"og:url" content="{site}/join/K7QXM4"' in invitation
        assert f'"og:image" content="{site}/web/images/invitation.png"' in invitation
        tidied = await http.get("/replay/a-1/!?at=7")
        assert tidied.headers["location"] == "/dice/replay/a-1?at=7"
        lost = await http.get("/no/such/page", headers={"Accept": "text/html"})
        assert (lost.status_code, links_in(lost)) == (404, links_in(home))
        for path in ("/dice/v1/no", "/dicev1/address"):
            assert refusal(await direct.get(path)) == (404, "not_found")

        counted = addresses_answered()
        for asker, path in ((http, ""), (direct, ""), (direct, "/dice")):
            assert ok(await asker.get(f"{path}/v1/address")) == {"public_url": site}
            assert (await asker.get(f"{path}/healthz")).is_success
        assert addresses_answered() == counted + 3
        assert ok(await http.get("/openapi.json"))["servers"][0]["url"] == "/dice"
        servers = ok(await http.get("/asyncapi.json"))["servers"]
        paths = {name: server.get("pathname") for name, server in servers.items()}
        assert paths == {"websocket": "/dice", "http": "/dice", "nats": None}

        queries = ({}, {"origin": site}, {"origin": proxy.url})
        (picture,) = {(await http.get("/v1/codes/K7QXM4/qr", params=q)).content for q in queries}
        assert picture == qr_of(f"{site}/join/K7QXM4")
        ana = await Api(http).guest()
        offer = ok(await ana.post("/v1/guests/me/transfer", json={"origin": site}))
        drawn = segno.make_qr(f"{site}/transfer#{offer['code']}", error="m").matrix
        assert offer["qr"] == ["".join(map(str, row)) for row in drawn]

        table = await Api(http).game()
        for proxy.upgrades, route in (("pass", "socket"), ("strip", "frames")):
            async with (
                tenk_client.Client(f"{site}/") as client,
                tenk_client.TableConnection(client, table.id) as connection,
            ):
                async for news in connection.news():
                    if isinstance(news, tenk_client.Update):
                        break
            assert news.table.phase == "playing"
            assert proxy.count(f"/dice/v1/tables/{table.id}/{route}")


@pytest.mark.slow
async def test_the_commands_take_a_url_or_a_link_with_a_base_path(idle_stack, tmp_path):
    async def output_of(*arguments, run=tenk):
        done = await asyncio.to_thread(run, tmp_path, *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    async with (
        behind_a_proxy(idle_stack, strips=True, rate_limits="off") as proxy,
        http_client(base_url=proxy.site) as http,
    ):
        site, table = proxy.site, await Api(http).game(rules={"target": 2000})
        await table.finish()
        for command in (
            ("watch", f"{site}/table/{table.id}", "--json"),
            ("audit", "export", table.id, "--url", site),
        ):
            lines = (await output_of(*command)).splitlines()
            assert list(map(json.loads, lines)) == await table.log()

        code = ok(await table.guests[0].post("/v1/guests/me/transfer"))["code"]
        taken = await output_of("guest", "take", f"{site}/transfer#{code}")
        assert f"To play: tenk play --url {site}\n" in taken
        assert f"Open {site}/transfer#" in await output_of("guest", "transfer", "--url", site)

        load = ("--tables", 1, "--seconds", 1, "--json")
        report = await output_of("bench", "--url", site, *load, run=tenk_process)
        assert json.loads(report)["moves_per_s"] > 0


@pytest.mark.local_programs
@pytest.mark.slow
async def test_up_prints_the_public_url_and_serves_under_its_path(up):
    await up.start(TENK_PUBLIC_URL="https://club.example/dice/")
    assert "Through a proxy:  https://club.example/dice\n" in up.output
    async with http_client(base_url=up.url) as http:
        assert ok(await http.get("/dice/v1/address")) == {"public_url": "https://club.example/dice"}
