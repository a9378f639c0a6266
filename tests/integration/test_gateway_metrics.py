from prometheus_client import generate_latest

from tests.support.guards import metric

COMMANDS = "/v1/tables/{table}/commands"


def readings():
    return [
        metric("tenk_http_requests_total", route=COMMANDS, status="200"),
        metric("tenk_http_requests_total", route=COMMANDS, status="409"),
        metric("tenk_http_requests_total", route="/v1/tables", status="201"),
        metric("tenk_http_requests_total", route="none", status="404"),
        metric("tenk_refusals_total", code="too_few_players"),
        metric("tenk_command_seconds_count"),
    ]


async def test_answers_are_counted_by_route_and_commands_however_they_come(gateway_with):
    api = await gateway_with("tables")
    ana, before = await api.guest(), readings()
    table = (await ana.open())["id"]
    await ana.do(table, type="join"), await ana.send(table, type="start")
    await api.http.get(f"/nowhere/{table}")
    async with api.socket(table, token=ana.token) as socket:
        await socket.ask(type="start")
    assert [now - then for now, then in zip(readings(), before, strict=True)] == [1, 1, 1, 1, 2, 3]
    shown = generate_latest().decode()
    assert table not in shown
    for code in ("unavailable", "rate_limited"):
        assert f'tenk_refusals_total{{code="{code}"}}' in shown
