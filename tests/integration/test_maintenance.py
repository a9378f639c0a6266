"""The notice, and closing the site to new games."""

import asyncio
import json
from unittest.mock import AsyncMock, Mock

from tenthousand.store.database import open_database
from tenthousand_scheduler.jobs.matchmaking import Matchmaker
from tests.support.forked import tenk
from tests.support.guards import with_two_days
from tests.support.players import QUICK, ok, refusal
from tests.support.ports import free_port
from tests.support.waiting import until

PATH = "/v1/operator/maintenance"
CLOSED = {"message": "Back at <b>two</b>", "closed": True}
NONE = {"message": None, "closed": False}


async def next_notice(socket):
    while (frame := await socket.receive()).pop("type") != "notice":
        pass
    return frame


async def test_a_notice_reaches_sockets_at_every_gateway_and_outlasts_a_restart(
    api, stack, operator, tmp_path
):
    def run(*words):
        return asyncio.to_thread(
            tenk, tmp_path, "admin", "maintenance", *words, TENK_DATABASE_URL=stack.database_url
        )

    await stack.start("gateway 2", port=(port := free_port()))
    table = (await (await api.guest()).open())["id"]
    assert ok(await api.http.get("/v1/notice")) == NONE
    async with api.socket(table, port=port) as socket:
        await socket.receive()
        for _ in range(2):
            assert ok(await operator.ask("PUT", PATH, json=CLOSED)) == CLOSED | {"live_tables": 1}
        assert ok(await api.http.get("/v1/notice")) == CLOSED
        assert await next_notice(socket) == CLOSED
        assert "Players see: Soon" in (await run("start", "Soon", "--reason", "Upgrade")).stdout
        assert await next_notice(socket) == {"message": "Soon", "closed": False}

    await stack.restart("gateway 2", port=port)
    async with api.socket(table, port=port) as socket:
        assert (await next_notice(socket))["message"] == "Soon"
        await run("end")
        assert await next_notice(socket) == NONE
    assert json.loads((await run("show", "--json")).stdout) == NONE | {"live_tables": 1}
    for message in ("", "two\nlines", "x" * 201):
        answer = await operator.ask("PUT", PATH, json={"message": message, "closed": True})
        assert refusal(answer) == (400, "invalid")
    actions = ok(await operator.ask("GET", "/v1/operator/actions"))["actions"]
    assert [(each["action"], each["reason"]) for each in actions[:-1]] == [
        ("end_maintenance", None),
        ("announce", "Upgrade"),
        ("close_site", CLOSED["message"]),
    ]


async def test_while_closed_no_table_opens_and_those_that_are_open_go_on(api, stack, operator):
    past = await with_two_days(api, stack)
    running, rematched = [await api.game(rules=QUICK) for _ in range(2)]
    await rematched.finish()
    rematch = (await rematched.guests[0].do(rematched.id, type="rematch"))["table"]["rematch"]
    ana, waiting = running.guests[0], await api.guest("Cy")
    lobby = await ana.open(id="before")
    await stack.stop("scheduler")  # so that the ticket is still waiting
    assert ok(await waiting.post("/v1/matchmaking"))["status"] == "waiting"

    ok(await operator.ask("PUT", PATH, json=CLOSED))
    await running.finish()
    for answer in (
        await ana.post("/v1/tables", json={"preset": "classic"}),
        await ana.post("/v1/daily/table"),
        await ana.post(f"/v1/daily/{past}/practice"),
        await ana.post("/v1/matchmaking"),
        await waiting.ask("GET", "/v1/matchmaking"),
        await ana.send(running.id, type="rematch"),
    ):
        assert refusal(answer) == (503, "maintenance")
        assert CLOSED["message"] in answer.json()["detail"]
    assert await stack.sql.fetchval("SELECT count(*) FROM tickets") == 0
    assert (await ana.open(id="before"))["id"] == lobby["id"]
    again = await rematched.guests[1].do(rematched.id, type="rematch")
    assert again["table"]["rematch"] == rematch
    assert ok(await operator.ask("GET", PATH))["live_tables"] == 2

    assert (await operator.ask("DELETE", PATH, params={"reason": "Done"})).status_code == 204
    await ana.do(running.id, type="rematch")


async def test_a_gateway_keeps_the_notice_while_postgres_is_away(
    api, stack, operator, postgres_link
):
    ok(await operator.ask("PUT", PATH, json=CLOSED))
    await stack.restart("gateway", database_url=postgres_link.url)
    postgres_link.cut()

    async def is_away():
        return (await operator.ask("GET", PATH)).status_code == 503

    await until(is_away)
    assert ok(await api.http.get("/v1/notice")) == CLOSED


async def test_tickets_from_before_the_closing_open_no_table(api, stack, operator):
    await stack.stop("scheduler")
    for name in "ABCD":
        ok(await (await api.guest(name)).post("/v1/matchmaking"))
    ok(await operator.ask("PUT", PATH, json=CLOSED))
    uptime, owners = Mock(served_since_ms=lambda: 0), AsyncMock()
    async with open_database(stack.settings()) as database:
        taken_ms = await stack.sql.fetchval("SELECT min(taken_ms) FROM tickets")
        matchmaker = Matchmaker(database, owners, lambda: taken_ms, uptime)
        await matchmaker.seat_guests()
        owners.ask.assert_not_called()
        assert (await operator.ask("DELETE", PATH)).is_success
        await matchmaker.seat_guests()
        owners.ask.assert_called_once()
