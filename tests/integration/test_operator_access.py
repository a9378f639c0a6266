"""Only a named operator's token opens /v1/operator."""

import re

from tenthousand_gateway import limits
from tenthousand_gateway.app import describe_routes
from tests.support.guards import few
from tests.support.players import Guest, ok, refusal
from tests.support.stack import OPERATOR_TOKEN
from tests.support.waiting import until

ME = "/v1/operator/me"


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


async def test_every_operator_route_refuses_every_other_token(gateway_with, idle_stack):
    api, stack = await gateway_with("tables", rate_limits="off"), idle_stack
    ana = await api.guest()
    table = (await ana.open())["id"]
    revoked = await stack.add_staff("operator", "Gone")
    assert ok(await api.http.get(ME, headers=bearer(revoked))) == {"name": "Gone"}
    async with stack.staff("operator") as operators:
        await operators.revoke("Gone", by="the tests")
    auditor = await stack.add_staff("auditor", "Night shift")
    recorded = await stack.sql.fetchval("SELECT count(*) FROM actions")
    routes = [
        (method, path)
        for path, methods in describe_routes()["paths"].items()
        for method in methods
        if path.startswith("/v1/operator")
    ]
    assert ("put", "/v1/operator/maintenance") in routes
    body = {"reason": "A try", "message": "Closed", "closed": True, "words": []}
    for method, path in routes:
        filled = re.sub(r"{\w+}", ana.id, path.replace("{table}", table))
        for token in (None, ana.token, auditor, revoked, OPERATOR_TOKEN, "operator-guessed"):
            answer = await api.http.request(method, filled, json=body, headers=bearer(token))
            assert refusal(answer) == (401, "unauthenticated"), (method, path, token)
    assert await stack.sql.fetchval("SELECT count(*) FROM actions") == recorded


async def test_wrong_tokens_are_limited_but_cannot_shut_out_an_operator_at_work(
    gateway_with, idle_stack
):
    api = await gateway_with(WRONG_TOKENS=few(limits.WRONG_TOKENS, 3))
    at_work, late = [await idle_stack.add_staff("operator", name) for name in ("Olga", "Pat")]
    for _ in range(5):
        ok(await api.http.get(ME, headers=bearer(at_work)))
    for path in (ME, "/v1/audit/games", "/v1/operator/actions"):
        assert refusal(await api.http.get(path, headers=bearer("wrong")))[0] == 401
    for path in (ME, "/v1/audit/games"):
        for token in ("wrong", late):  # so the answer does not tell a right guess from a wrong one
            assert refusal(await api.http.get(path, headers=bearer(token))) == (429, "rate_limited")
    ok(await api.http.get(ME, headers=bearer(at_work)))
    idle_stack.skip(3600)
    assert ok(await api.http.get(ME, headers=bearer(late))) == {"name": "Pat"}


async def test_an_operator_reads_sealed_tables_and_is_no_guest(api, operator):
    ana = await api.guest()

    async def todays_game():
        return (answer := await ana.post("/v1/daily/table")).is_success and answer.json()["id"]

    table = await until(todays_game)
    assert (await api.view(table, operator.headers))["mode"] == "daily"
    found = ok(await operator.ask("GET", "/v1/audit/games"))["games"]
    assert [game["id"] for game in found] == [table]
    async with api.socket(table, token=operator.token) as socket:
        assert (await socket.receive())["table"]["id"] == table
        assert (await socket.ask(type="ready"))["code"] == "unauthenticated"
    assert refusal(await operator.send(table, type="ready")) == (401, "unauthenticated")
    stranger = Guest(api, id=None, name=None, token="operator-guessed")
    assert refusal(await stranger.ask("GET", f"/v1/tables/{table}")) == (403, "sealed")
