"""Bans and erasures, by an operator's routes and commands."""

import asyncio
import json

import pytest

from tenthousand.app.store_audit import StoreAudit
from tenthousand.bus.messages import GuestCommand
from tenthousand.refusal import Refusal
from tenthousand.store.database import open_database
from tests.support.forked import tenk
from tests.support.http import http_client
from tests.support.players import QUICK, Api, Guest, ok, refusal
from tests.support.ports import free_port
from tests.support.rankings import TODAY, finish_todays_game, start_on_the_second_day
from tests.support.up import one_line_error
from tests.support.waiting import until

BANNED = (403, "banned")


def path(guest, rest=""):
    return f"/v1/operator/guests/{guest.id}{rest}"


async def ban(operator, guest, reason="Abuse in secret words"):
    return await operator.ask("PUT", path(guest, "/ban"), json={"reason": reason})


async def delete(operator, guest, rest=""):
    response = await operator.ask("DELETE", path(guest, rest), params={"reason": "Asked"})
    assert response.status_code == 204, response.text


async def recorded(operator, guest):
    actions = ok(await operator.ask("GET", "/v1/operator/actions"))["actions"]
    return [(a["action"], a["reason"]) for a in reversed(actions) if a["target"] == guest.id]


async def test_a_ban_holds_on_another_gateways_open_socket_until_it_is_lifted(api, stack, operator):
    table, port = await api.game(rules=QUICK), free_port()
    ana, bo = table.guests
    await stack.start("gateway 2", port=port)
    auditor = Guest(api, id=None, name=None, token=await stack.add_staff("auditor", "Al"))
    lobby = (await ana.open())["id"]
    await bo.do(lobby, type="join")
    code = ok(await bo.post("/v1/guests/me/transfer"))["code"]
    ok(await bo.post("/v1/matchmaking"))

    async with api.socket(table.id, port=port, token=bo.token) as socket:
        await socket.receive()
        banned = ok(await ban(operator, bo))
        assert (banned["name"], banned["banned"]) == ("Bo", True)
        await socket.receive_until(lambda view: view["seats"][1]["stand_in"])
        assert (socket.view["seats"][1]["name"], socket.view["seats"][1]["label"]) == (
            None,
            "Someone",
        )
        assert (await socket.ask(type="join"))["code"] == "banned"
        assert [seat["guest"] for seat in (await api.view(lobby))["seats"]] == [ana.id]
        assert ok(await bo.ask("GET", "/v1/matchmaking"))["status"] == "none"
        # The owner refuses too, so a gateway that has not yet heard lets nothing through.
        with pytest.raises(Refusal, match="banned"):
            await stack.ask_owner(GuestCommand(lobby, bo.id, "late", b'{"type":"join"}'))

        phone = Guest(api, **ok(await api.http.post("/v1/guests/transfer", json={"code": code})))
        assert ok(await phone.ask("GET", "/v1/guests/me")) == {
            "id": bo.id,
            "name": "Bo",
            "banned": True,
        }
        for method, route in (("PATCH", "guests/me"), ("POST", "tables"), ("POST", "daily/table")):
            assert refusal(await phone.ask(method, f"/v1/{route}", json={"name": "B"})) == BANNED
        export = await bo.ask("GET", "/v1/guests/me/export")
        assert ok(export)["banned_at"] == banned["banned_at"]
        assert "secret" not in export.text
        for reader, route in ((ana, "guests/me/tables"), (auditor, f"audit/games?guest={bo.id}")):
            listed = await reader.ask("GET", f"/v1/{route}")
            assert '"Ana"' in listed.text
            assert '"Bo"' not in listed.text

        assert ok(await ban(operator, bo, "Again")) == banned | {"tables": 1}
        for _ in range(2):
            await delete(operator, bo, "/ban")
        await socket.receive_until(lambda view: view["seats"][1]["name"] == "Bo")

        async def takes_the_seat_back():
            return (await socket.ask(type="join"))["type"] == "update"

        await until(takes_the_seat_back)
    assert await recorded(operator, bo) == [("ban", "Abuse in secret words"), ("unban", "Asked")]


async def test_a_rematch_does_not_wait_for_a_banned_guest(api, operator):
    table = await api.game(rules=QUICK)
    ana, bo = table.guests
    await table.finish()
    ok(await ban(operator, bo))
    rematch = await api.view((await ana.do(table.id, type="rematch"))["table"]["rematch"])
    assert [(s["name"], s["stand_in"]) for s in rematch["seats"]] == [("Ana", False), (None, True)]


async def test_a_ban_that_failed_halfway_is_finished_by_repeating_it(
    api, stack, operator, nats_link
):
    table, port = await api.game(), free_port()
    bo = table.guests[1]
    await stack.start("gateway 2", nats_url=nats_link.url, port=port)
    nats_link.cut()
    async with http_client(base_url=f"http://127.0.0.1:{port}", timeout=30) as http:
        cut_off = Guest(Api(http), id=None, name=None, token=operator.token)
        halfway = await ban(cut_off, bo)
    assert refusal(halfway) == (503, "unavailable")
    assert "Repeat" in halfway.json()["detail"]
    assert not (await table.view())["seats"][1]["stand_in"]
    assert refusal(await bo.send(table.id, type="join")) == BANNED
    ok(await ban(operator, bo))
    assert (await table.view())["seats"][1]["stand_in"]
    assert len(await recorded(operator, bo)) == 1


class TestOnARanking:
    @pytest.fixture
    async def stack(self, idle_stack):
        return await start_on_the_second_day(idle_stack, winners=0)

    async def test_a_banned_guest_is_out_of_it_through_a_rebuild_and_an_erasure(
        self, api, stack, operator
    ):
        async def ranked():
            ranking = ok(await ana.ask("GET", f"/v1/daily/{TODAY}/ranking"))
            own = ranking["you"] and ranking["you"]["rank"]
            return ranking["players"], [entry["name"] for entry in ranking["entries"]], own

        async def audited():
            async with open_database(stack.settings()) as database:
                audit = StoreAudit(database, stack.clock)
                problems = (await audit.verify(lambda _: None)).problem_count
                return problems, sum((await audit.rebuild(lambda _: None)).mended.values())

        ana = await api.guest("Ana")
        table = await finish_todays_game(ana)
        listed = ok(await operator.ask("GET", "/v1/operator/ranking"))
        assert [(e["name"], e["guest"], e["table"]) for e in listed["entries"]] == [
            ("Ana", ana.id, table)
        ]
        ok(await ban(operator, ana))
        assert (await ranked(), await audited()) == ((0, [], None), (0, 0))
        assert ok(await ana.ask("GET", "/v1/guests/me/daily"))["streak"] == 1
        await stack.sql.execute("DELETE FROM games")
        assert (await audited(), await ranked()) == ((1, 1), (0, [], None))
        await delete(operator, ana, "/ban")
        assert (await ranked(), await audited()) == ((1, ["Ana"], 1), (0, 0))

        ok(await ban(operator, ana))
        await delete(operator, ana)
        assert ok(await api.http.get(f"/v1/daily/{TODAY}/ranking"))["players"] == 0
        assert await audited() == (0, 0)


async def test_an_erased_name_cannot_be_taken_again_and_an_erased_guest_cannot_write(
    api, stack, operator
):
    table = await api.game()
    ana, bo = table.guests

    async def rename(guest, name):
        return await guest.ask("PATCH", "/v1/guests/me", json={"name": name})

    async with api.socket(table.id, token=bo.token) as socket:
        for name in ("Rude One", "\U0001f346"):
            ok(await rename(bo, name))
            await socket.receive_until(lambda view, name=name: view["seats"][1]["name"] == name)
            for _ in range(2):
                await delete(operator, bo, "/name")
            await socket.receive_until(lambda view: view["seats"][1]["name"] is None)
        for name in ("Rude One", "rUDE\u200bone", "\uff32ude 0n\u0435", "\U0001f346\ufe0f"):
            assert refusal(await rename(bo, name)) == (400, "invalid"), name
        stored = await stack.sql.fetchval("SELECT guests::text FROM guests WHERE id = $1", bo.id)
        assert "rude" not in stored.lower()
        ok(await rename(ana, "Rude One"))
        ok(await rename(bo, "\U0001f3b2"))
        export = ok(await operator.ask("GET", path(bo, "/export")))
        assert (export["erased_names"], export["tables"][0]["id"]) == (2, table.id)

        await delete(operator, bo)
        assert (await socket.ask(type="join"))["code"] == "unauthenticated"
    seat = (await table.view())["seats"][1]
    assert (seat["name"], seat["stand_in"]) == (None, True)
    assert refusal(await bo.ask("GET", "/v1/guests/me")) == (401, "unauthenticated")
    assert refusal(await operator.ask("DELETE", path(bo))) == (404, "not_found")
    done = [action for action, _ in await recorded(operator, bo)]
    assert done == ["erase_name", "erase_name", "erase_guest"]


async def test_guests_are_found_by_a_part_of_the_name_in_any_case_or_by_id(api, stack, operator):
    async def found(**params):
        page = ok(await operator.ask("GET", "/v1/operator/guests", params=params))
        return [guest["name"] for guest in page["guests"]], page["next"]

    names = ["Straße", "ΟΔΥΣΣΕΥΣ", "İpek", "100% a_b\\", "Z\u200boe\u0308", "Ana", "Diana"]
    for name in names:
        stack.skip(1)
        last = await api.guest(name)
    for part, name in zip(["ASS", "δυσσευς", "IPE", "%", "ZOË"], names, strict=False):
        assert await found(name=part) == ([name], None)
    assert await found(name="_") == await found(name="\\") == ([names[3]], None)
    assert await found() == (names[::-1], None)
    assert await found(name="ana", limit=1) == (["Diana"], 1)
    assert await found(name="ana", limit=1, offset=1) == (["Ana"], None)
    ok(await ban(operator, last))
    assert await found(name=last.id) == await found(banned="true") == (["Diana"], None)
    assert await found(name="ana", banned="false") == (["Ana"], None)
    assert await found(name=last.id, banned="false") == ([], None)

    for bad in ({"name": "a\0"}, {"name": "a" * 201}, {"banned": "yes"}):
        response = await operator.ask("GET", "/v1/operator/guests", params=bad)
        assert refusal(response) == (400, "invalid")
    for reason in ("", "two\nlines", "\0"):
        assert refusal(await ban(operator, last, reason)) == (400, "invalid")
    for method, rest in (("GET", ""), ("GET", "/export"), ("DELETE", "/ban"), ("DELETE", "/name")):
        for unknown in ("0" * 24, "a%00"):
            response = await operator.ask(method, f"/v1/operator/guests/{unknown}{rest}")
            assert refusal(response) == (404, "not_found")


async def test_the_commands_do_the_same(api, stack, operator, tmp_path):
    servers = {"TENK_DATABASE_URL": stack.database_url, "TENK_NATS_URL": stack.nats_url}

    async def admin(*words):
        return await asyncio.to_thread(tenk, tmp_path, "admin", *words, **servers)

    table = await api.game()
    bo = table.guests[1]
    assert (await admin("ban", bo.id, "--reason", "Spam")).stdout == f"Guest {bo.id} is banned.\n"
    assert refusal(await bo.send(table.id, type="join")) == BANNED
    listed = (await admin("guests", "--banned")).stdout
    assert listed.startswith(bo.id)
    assert "1 table  Bo\n" in listed
    assert listed.endswith(": Spam\n")
    (row,) = json.loads((await admin("guests", "bO", "--json")).stdout)
    assert row == ok(await operator.ask("GET", path(bo)))
    assert json.loads((await admin("export", bo.id)).stdout)["banned_at"] == row["banned_at"]
    for words in (["unban"], ["erase"], ["erase", "--wholly", "--reason", "Asked"]):
        assert (await admin(*words, bo.id)).returncode == 0
    assert "no guest" in one_line_error(await admin("export", bo.id))
    assert await recorded(operator, bo) == [
        ("ban", "Spam"),
        ("unban", None),
        ("erase_name", None),
        ("erase_guest", "Asked"),
    ]


async def test_a_reported_name_cannot_be_dropped_before_its_erasure_and_taken_again(api, operator):
    table = await api.game()
    ana, bo = table.guests

    async def rename(name):
        return await bo.ask("PATCH", "/v1/guests/me", json={"name": name})

    ok(await rename("Rude One"))
    assert (await ana.post(f"/v1/tables/{table.id}/reports", json={"name": "Rude One"})).is_success
    ok(await rename("Meek"))
    await delete(operator, bo, "/name")
    assert refusal(await rename("Rude One")) == (400, "invalid")
    ok(await rename("Bo"))


async def test_a_damaged_table_keeps_no_ban_from_the_others_and_no_token_from_an_erasure(
    api, stack, operator
):
    table = await api.game()
    bo = table.guests[1]
    code = ok(await bo.post("/v1/guests/me/transfer"))["code"]
    stack.skip(1)
    newer = (await bo.open())["id"]
    await stack.stop("tables")
    await stack.sql.execute(f"""
        ALTER TABLE events DISABLE TRIGGER USER;
        UPDATE events SET body = '{{}}' WHERE table_id = '{newer}' AND seq = 2;
        ALTER TABLE events ENABLE TRIGGER USER
    """)
    await stack.start("tables")
    assert refusal(await ban(operator, bo)) == (503, "unavailable")
    assert (await table.view())["seats"][1]["stand_in"]

    assert refusal(await operator.ask("DELETE", path(bo))) == (503, "unavailable")
    taken = await api.http.post("/v1/guests/transfer", json={"code": code})
    assert refusal(taken) == (404, "not_found")
