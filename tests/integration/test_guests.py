import pytest

from tests.support.logs import assert_finished_and_fair
from tests.support.players import QUICK, ok, refusal


def names(view):
    return [seat["name"] for seat in view["seats"]]


@pytest.mark.shared_stack
async def test_a_new_name_shows_at_once_everywhere_and_changes_no_log(api):
    table = await api.game()
    ana, log = table.guests[0], await table.log()
    async with api.socket(table.id, token=ana.token) as socket:
        await socket.receive()
        assert refusal(await ana.ask("PATCH", "/v1/guests/me", json={"name": "\n"})) == (
            400,
            "invalid",
        )
        renamed = ok(await ana.ask("PATCH", "/v1/guests/me", json={"name": " =1+1 "}))
        assert renamed == {"id": ana.id, "name": "=1+1"}
        frame = await socket.receive()
        assert (frame["events"], names(frame["table"])) == ([], ["=1+1", "Bo"])
        assert names((await socket.ask(type="join"))["table"]) == ["=1+1", "Bo"]
    assert (names(await table.view()), await table.log()) == (["=1+1", "Bo"], log)


async def test_an_erased_guest_leaves_no_name_token_seat_or_ticket_and_the_logs_stay_whole(
    api, stack
):
    past = await api.game(rules=QUICK)
    await past.finish()
    ana, bo = past.guests
    running = (await bo.do(past.id, type="rematch"))["table"]["rematch"]
    lobby = (await ana.open())["id"]
    await bo.do(lobby, type="join")
    ok(await ana.post("/v1/matchmaking"))
    log = await past.log()
    async with api.socket(running, token=ana.token) as socket:
        await socket.receive()
        assert (await ana.ask("DELETE", "/v1/guests/me")).status_code == 204
        assert (await socket.ask(type="join"))["code"] == "unauthenticated"
    assert refusal(await ana.ask("GET", "/v1/guests/me")) == (401, "unauthenticated")
    for table in (past.id, running):
        assert names((await bo.do(table, type="join"))["table"]) == [None, "Bo"]
    assert (await api.view(running))["seats"][0]["stand_in"]
    assert names(await api.view(lobby)) == ["Bo"]
    assert await past.log() == log
    assert_finished_and_fair(log[:-1])
    assert "Ana" not in str(await bo.tables())
    for table in ("guests", "games", "events", "tickets"):
        assert "Ana" not in str(await stack.sql.fetch(f"TABLE {table}"))
    assert await stack.sql.fetchval("SELECT count(*) FROM tickets") == 0


async def test_a_guest_lists_their_own_running_and_past_games_newest_first(api, stack):
    past = await api.game(1, bots=["easy"], rules=QUICK)
    ended, (ana,) = await past.finish(), past.guests
    lobbies = []
    for _ in range(3):
        stack.skip(1)
        lobbies.insert(0, (await ana.open())["id"])
    await (await api.guest("Bo")).open()
    assert [table["id"] for table in await ana.tables(status="running")] == lobbies
    (listed,) = await ana.tables(status="past")
    assert (listed["id"], listed["seat"], listed["winners"]) == (past.id, 0, ended["winners"])
    assert [(s["name"], s["total"]) for s in listed["seats"]] == [
        (s["name"], s["total"]) for s in ended["seats"]
    ]
    first = ok(await ana.ask("GET", "/v1/guests/me/tables?limit=3"))
    rest = ok(await ana.ask("GET", f"/v1/guests/me/tables?limit=3&offset={first['next']}"))
    assert [table["id"] for table in first["tables"] + rest["tables"]] == [*lobbies, past.id]
    assert rest["next"] is None
    for query in ("status=all", "limit=0", "limit=101", "offset=-1"):
        assert refusal(await ana.ask("GET", f"/v1/guests/me/tables?{query}")) == (400, "invalid")
    assert refusal(await api.http.get("/v1/guests/me/tables")) == (401, "unauthenticated")


@pytest.mark.shared_stack
async def test_erasing_reaches_an_end_screen_and_the_rematch_does_not_wait_for_that_guest(api):
    table = await api.game(rules=QUICK)
    await table.finish()
    ana, bo = table.guests
    async with api.socket(table.id, token=ana.token) as socket:
        await socket.receive()
        assert (await bo.ask("DELETE", "/v1/guests/me")).status_code == 204
        await socket.receive_until(lambda view: names(view) == ["Ana", None])
        rematch = (await socket.ask(type="rematch"))["table"]["rematch"]
    view = (await ana.do(rematch, type="ready"))["table"]
    assert (view["phase"], view["seats"][1]["stand_in"]) == ("playing", True)
