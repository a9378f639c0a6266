"""Readiness, metrics and logs."""

import json

import nats
import pytest

from tenthousand.bus import subjects
from tests.support.http import http_client
from tests.support.players import QUICK, Api
from tests.support.ports import free_port
from tests.support.waiting import until

SUBJECTS = {
    "gateway": subjects.PRESENCE,
    "tables": subjects.ROUTE_LOOKUPS,
    "bots": subjects.bot("easy"),
    "scheduler": subjects.GATEWAY_HEARTBEAT,
}


@pytest.fixture
async def probe():
    async with http_client(trust_env=False) as http:

        async def get(port, path="/readyz"):
            response = await http.get(f"http://127.0.0.1:{port}{path}")
            return response.status_code, response.text

        yield get


async def with_probes(stack, monkeypatch, service, **servers):
    port, usual = free_port(), stack.settings
    with monkeypatch.context() as patch:
        patch.setattr(
            stack, "settings", lambda **k: usual(**k).model_copy(update={"metrics_port": port})
        )
        await stack.restart(service, **servers)
    return port


@pytest.mark.parametrize("service", SUBJECTS)
async def test_a_subscription_that_silently_stops_fails_readiness_and_is_mended(
    stack, monkeypatch, probe, service
):
    """The server forgets it, while the connection and the client's own record of it stay."""
    clients = []
    connect = nats.NATS.connect

    async def noted(client, *arguments, **options):
        clients.append(client)
        await connect(client, *arguments, **options)

    monkeypatch.setattr(nats.NATS, "connect", noted)
    port = await with_probes(stack, monkeypatch, service)
    await until(lambda: is_status(probe, port, 200))
    (client,) = clients
    subscribe = client._send_subscribe

    async def lost_on_the_way(subscription):
        if subscription.subject != SUBJECTS[service]:
            await subscribe(subscription)

    client._send_subscribe = lost_on_the_way
    (sid,) = [sid for sid, each in client._subs.items() if each.subject == SUBJECTS[service]]
    await client._send_unsubscribe(sid)
    await until(lambda: is_status(probe, port, 503))
    assert SUBJECTS[service] in (await probe(port))[1]
    assert f'tenk_ready{{service="{service}"}} 0.0' in (await probe(port, "/metrics"))[1]
    assert (await probe(port, "/healthz"))[0] == 200

    client._send_subscribe = subscribe
    await until(lambda: is_status(probe, port, 200))


async def is_status(probe, port, status):
    return (await probe(port))[0] == status


async def test_a_worker_cut_off_from_nats_is_not_ready_and_gives_its_tables_up(
    api, stack, nats_link, monkeypatch, probe
):
    port = await with_probes(stack, monkeypatch, "tables", nats_url=nats_link.url)
    table = await api.game(rules=QUICK)
    nats_link.cut()
    await stack.start("tables 2")
    held = "SELECT count(*) FROM leases JOIN workers ON id = worker GROUP BY id ORDER BY 1"

    async def shares_are(*shares):
        return tuple(row[0] for row in await stack.sql.fetch(held)) == shares

    await until(lambda: shares_are(64))
    assert await probe(port) == (503, "It cannot reach NATS.\n")
    await until(lambda: is_status(probe, stack.port, 200))
    await table.finish()
    nats_link.restore()
    await until(lambda: shares_are(32, 32))
    await stack.start("tables 3")
    await until(lambda: shares_are(21, 21, 22))


@pytest.mark.local_programs
@pytest.mark.slow
async def test_logs_name_the_table_and_the_command_and_each_service_has_its_port(up, probe):
    first = free_port(in_a_row=4)
    await up.start(TENK_LOG_LEVEL="debug", TENK_METRICS_PORT=str(first))
    async with http_client(base_url=up.url, timeout=30) as http:
        table = await Api(http).game()
        await table.move(id="a move")
    lines = map(json.loads, (up.data / "logs/tables.log").read_text().splitlines())
    (line,) = [line for line in lines if line.get("command") == "a move"]
    assert (line["table"], line["outcome"]) == (table.id, "ok")
    for port, service in enumerate(("gateway", "tables", "bots", "scheduler"), start=first):
        assert f'tenk_ready{{service="{service}"}} 1.0' in (await probe(port, "/metrics"))[1]
