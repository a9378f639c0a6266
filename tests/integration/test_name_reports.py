"""Players report names, and operators work through the queue."""

import asyncio

from tenthousand.app import name_reports
from tenthousand_gateway import limits
from tests.support.forked import tenk
from tests.support.http import http_client
from tests.support.players import Api, Guest, ok, refusal
from tests.support.rankings import TODAY, YESTERDAY, finish_todays_game, start_on_the_second_day

NOT_FOUND, INVALID, TOO_MANY = (404, "not_found"), (400, "invalid"), (429, "rate_limited")


async def send(reporter, place, name):
    return await reporter.post(f"/v1/{place}/reports", json={"name": name})


async def report(reporter, place, name):
    response = await send(reporter, place, name)
    assert response.status_code == 204, response.text


async def queue(operator, **page):
    found = ok(await operator.ask("GET", "/v1/operator/reports", params=page))["guests"]
    return [(row["name"], row["reported_names"], row["reporters"]) for row in found]


async def rename(guest, name):
    ok(await guest.ask("PATCH", "/v1/guests/me", json={"name": name}))


async def test_reports_queue_by_guest_until_an_operator_decides(api, stack, operator, tmp_path):
    async def reports(*words):
        variables = {"TENK_DATABASE_URL": stack.database_url}
        return await asyncio.to_thread(tenk, tmp_path, "admin", "reports", *words, **variables)

    table = await api.game(people=3)
    (ana, bo, cy), watcher, here = table.guests, await api.guest("Di"), f"tables/{table.id}"
    await report(bo, here, "Cy")
    for reporter in (ana, ana, watcher):
        await report(reporter, here, "Bo")
    await rename(bo, "Bob")
    await report(ana, here, "Bob")
    assert await queue(operator) == [("Bob", ["Bo", "Bob"], 2), ("Cy", ["Cy"], 1)]
    assert await queue(operator, offset=1) == [("Cy", ["Cy"], 1)]
    first = ok(await operator.ask("GET", "/v1/operator/reports?limit=1"))
    assert (first["guests"][0]["id"], first["waiting"], first["next"]) == (bo.id, 2, 1)
    assert "2 reporters  “Bo”, “Bob”, now “Bob”\n" in (await reports()).stdout

    for place, name in ((here, "Bo"), (here, "Ana"), (here, "Di"), ("tables/%00", "Bob")):
        assert refusal(await send(ana, place, name)) == NOT_FOUND
    assert refusal(await send(ana, here, "B\0")) == INVALID
    assert refusal(await operator.ask("DELETE", "/v1/operator/reports/%00")) == NOT_FOUND
    export = await bo.ask("GET", "/v1/guests/me/export")
    assert [each["name"] for each in ok(export)["reports_made"]] == ["Cy"]
    assert [each["name"] for each in ok(export)["reports_received"]] == ["Bo", "Bo", "Bob"]
    assert watcher.id not in export.text

    assert (await reports("dismiss", bo.id, "--reason", "Fine")).stdout == "Dismissed 3 reports.\n"
    assert (await operator.ask("DELETE", f"/v1/operator/reports/{bo.id}")).status_code == 204
    actions = ok(await operator.ask("GET", "/v1/operator/actions"))["actions"]
    assert [a["reason"] for a in actions if a["action"] == "dismiss_reports"] == ["Fine"]
    await report(ana, here, "Bob")
    assert await queue(operator) == [("Cy", ["Cy"], 1)]
    await report(cy, here, "Bob")
    await report(watcher, here, "Ana")
    assert len(await queue(operator)) == 3

    await operator.ask("DELETE", f"/v1/operator/guests/{bo.id}/name")
    ok(await operator.ask("PUT", f"/v1/operator/guests/{cy.id}/ban", json={"reason": "Abuse"}))
    assert refusal(await send(watcher, here, "Cy")) == NOT_FOUND
    assert refusal(await send(cy, here, "Ana")) == (403, "banned")
    assert await queue(operator) == [("Ana", ["Ana"], 1)]
    await ana.ask("DELETE", "/v1/guests/me")
    assert await stack.sql.fetchval("SELECT count(*) FROM name_reports") == 0


async def test_a_ranked_name_is_reported_while_its_table_is_sealed(idle_stack):
    stack = await start_on_the_second_day(idle_stack, winners=0)
    async with http_client(base_url=stack.url) as http:
        api = Api(http)
        operator = Guest(api, id=None, name=None, token=await stack.add_staff("operator", "Olga"))
        rude, _namesake, ana = [await api.guest(name) for name in ("Rude", "Rude", "Ana")]
        table = await finish_todays_game(rude)
        assert refusal(await send(ana, f"tables/{table}", "Rude")) == (403, "sealed")
        assert refusal(await send(ana, f"daily/{YESTERDAY}", "Rude")) == NOT_FOUND
        assert refusal(await send(rude, f"daily/{TODAY}", "Rude")) == NOT_FOUND
        assert refusal(await send(ana, "daily/%00", "Rude")) == INVALID
        await report(ana, f"daily/{TODAY}", "Rude")
        (row,) = ok(await operator.ask("GET", "/v1/operator/reports"))["guests"]
        assert row["id"] == rude.id
        ok(
            await operator.ask(
                "PUT", f"/v1/operator/guests/{rude.id}/ban", json={"reason": "Abuse"}
            )
        )
        assert refusal(await send(ana, f"daily/{TODAY}", "Rude")) == NOT_FOUND


async def test_reports_are_bounded_by_reporter_in_all_and_by_address(api, operator, monkeypatch):
    monkeypatch.setattr(name_reports, "MAX_WAITING_BY_REPORTER", 1)
    monkeypatch.setattr(name_reports, "MAX_WAITING", 2)
    table = await api.game(people=3)
    (ana, bo, cy), here = table.guests, f"tables/{table.id}"
    await report(ana, here, "Bo")
    assert "of your reports" in (await send(ana, here, "Cy")).json()["detail"]
    await report(cy, here, "Bo")
    assert refusal(await send(bo, here, "Cy")) == TOO_MANY
    await operator.ask("DELETE", f"/v1/operator/reports/{bo.id}")
    await report(ana, here, "Cy")
    answers = [await send(bo, here, "Nobody") for _ in range(limits.NAME_REPORTS.burst)]
    assert TOO_MANY in map(refusal, answers)
