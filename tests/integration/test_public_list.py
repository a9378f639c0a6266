import pytest

from tests.support.players import QUICK, ok, refusal


async def listed(api, **params):
    return ok(await api.http.get("/v1/tables", params=params))["tables"]


async def ids(api, **params):
    return [table["id"] for table in await listed(api, **params)]


async def test_an_open_table_is_listed_from_its_lobby_to_its_end(api):
    ana, bo = await api.guest(), await api.guest("Ana")
    await ana.open()
    view = await ana.open(listing="open", bots=["easy"])
    table = view["id"]
    assert view["listing"] == "open"

    await bo.do(table, type="join")
    await ana.do(table, type="set_rules", rules=QUICK)
    (entry,) = await listed(api)
    view = await api.view(table)
    assert (entry["id"], entry["phase"], entry["free_seats"]) == (table, "lobby", 3)
    assert entry["rules"] == view["rules"] == view["rules"] | QUICK
    fields = ("seat", "name", "label", "bot")
    assert entry["seats"] == [{name: seat[name] for name in fields} for seat in view["seats"]]

    await ana.do(table, type="start")
    assert [(each["phase"], each["free_seats"]) for each in await listed(api)] == [("briefing", 0)]
    assert await ids(api, phase="lobby") == []


async def test_a_table_to_watch_is_listed_once_play_begins_and_so_is_its_rematch(api):
    ana = await api.guest()
    waiting = (await ana.open(listing="watch", bots=["easy"]))["id"]
    await ana.do(waiting, type="start")
    table = await api.game(1, listing="watch", bots=["easy"], rules=QUICK)
    assert await ids(api) == await ids(api, phase="playing") == [table.id]

    assert "listing" not in (await api.log((await ana.open())["id"]))[0]

    await table.finish()
    assert await ids(api) == []
    rematch = (await table.guests[0].do(table.id, type="rematch"))["table"]["rematch"]
    assert (await table.guests[0].do(rematch, type="ready"))["table"]["listing"] == "watch"
    assert await ids(api) == [rematch]


async def test_only_the_host_changes_the_listing_and_only_in_the_lobby(api):
    ana, bo = await api.guest(), await api.guest("Bo")
    table = (await ana.open())["id"]
    await bo.do(table, type="join")
    assert refusal(await bo.send(table, type="set_listing", listing="open")) == (403, "not_host")
    for listing, expected in (("open", [table]), ("none", []), ("open", [table]), ("watch", [])):
        await ana.do(table, type="set_listing", listing=listing)
        assert await ids(api) == expected
    assert (await ana.do(table, type="set_listing", listing="watch"))["events"] == []
    await ana.do(table, type="start")
    assert refusal(await ana.send(table, type="set_listing", listing="none"))[1] == "wrong_phase"


async def test_the_list_follows_a_change_of_host(api, stack):
    ana, bo = await api.guest(), await api.guest("Bo")
    table = (await ana.open(listing="open"))["id"]
    await bo.do(table, type="join")
    assert [entry["host"] for entry in await listed(api)] == [0]
    await stack.serve_for(60)
    await bo.do(table, type="claim_host")
    assert [entry["host"] for entry in await listed(api)] == [1]


async def test_an_idle_game_is_left_out_until_it_moves_and_an_old_one_for_good(api, stack):
    table = await api.game(listing="watch", rules={"turn_seconds": 0})
    lobby = (await table.guests[0].open(listing="open"))["id"]
    stack.skip(500)
    assert await ids(api) == [lobby, table.id]
    stack.skip(101)
    assert await ids(api) == [lobby]
    await table.move()
    assert await ids(api) == [lobby, table.id]
    stack.skip(86_400)
    await table.move()
    assert await ids(api) == []


async def test_a_sealed_table_is_never_listed(api):
    ana = await api.guest()
    view = ok(await ana.post("/v1/daily/table", json={"listing": "open"}))
    assert refusal(await ana.send(view["id"], type="set_listing", listing="open"))
    assert (await ana.do(view["id"], type="ready"))["table"]["listing"] == "none"
    assert await ids(api) == []


async def test_the_list_is_paged_newest_first_and_drops_a_closed_table(api, stack):
    ana, tables = await api.guest(), []
    for _ in range(3):
        stack.skip(1)
        tables.insert(0, (await ana.open(listing="open"))["id"])
    page = ok(await api.http.get("/v1/tables", params={"limit": 2}))
    assert ([table["id"] for table in page["tables"]], page["next"]) == (tables[:2], 2)
    assert await ids(api, offset=2) == tables[2:]
    await ana.do(tables[0], type="leave")
    assert await ids(api) == tables[1:]


async def test_a_banned_players_name_is_hidden_in_the_list(api, operator):
    table = await api.game(listing="watch")
    rude = table.guests[1]
    ok(await operator.ask("PUT", f"/v1/operator/guests/{rude.id}/ban", json={"reason": "Rude"}))
    (entry,) = await listed(api)
    assert [seat["name"] for seat in entry["seats"]] == ["Ana", None]


@pytest.mark.shared_stack
async def test_a_wrong_listing_or_phase_is_refused_with_the_cause(api):
    ana = await api.guest()
    opened = await ana.post("/v1/tables", json={"preset": "classic", "listing": "public"})
    asked = await api.http.get("/v1/tables", params={"phase": "ended"})
    assert refusal(opened) == refusal(asked) == (400, "invalid")
    assert "listing" in opened.json()["detail"]
    assert "lobby, briefing, playing or paused" in asked.json()["detail"]
