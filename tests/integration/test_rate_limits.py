"""A client that exceeds a rate gets `rate_limited`, and normal use stays below every rate."""

import asyncio
from collections import Counter
from contextlib import aclosing
from functools import partial

from tenthousand.client import Client, TableConnection
from tenthousand.game.commands import Start
from tenthousand_gateway import limits
from tests.support.guards import HOUR_MS, few, forwarded_for, metric, with_two_days
from tests.support.players import QUICK, ok, refusal
from tests.support.waiting import until

LIMITED = (429, "rate_limited")
ADVICE = {"preset": "classic", "totals": [0, 0], "at_stake": 0, "dice": [1, 2, 3, 3, 4, 6]}


def new_guest(api, headers=None):
    return api.http.post("/v1/guests", json={"name": "Ana"}, headers=headers)


async def test_guests_are_limited_by_address_until_the_time_that_is_given(gateway_with, idle_stack):
    api = await gateway_with(GUESTS=few(limits.GUESTS, 2))
    assert refusal(await api.http.post("/v1/guests", json={"name": ""})) == (400, "invalid")
    await api.guest(), await api.guest()
    # No proxy is trusted, so this header is ignored.
    refused = await new_guest(api, forwarded_for("192.0.2.1"))
    assert refusal(refused) == LIMITED
    assert 0 < refused.json()["retry_after_ms"] <= int(refused.headers["retry-after"]) * 1000
    assert await idle_stack.sql.fetchval("SELECT count(*) FROM guests") == 2
    idle_stack.skip(int(refused.headers["retry-after"]))
    await api.guest()
    assert refusal(await new_guest(api)) == LIMITED


async def test_a_trusted_proxy_names_its_client_and_its_scheme(gateway_with):
    api = await gateway_with(GUESTS=few(limits.GUESTS, 1), trusted_proxies="127.0.0.1,10.0.0.0/8")
    for chain, status in [
        ("192.0.2.1", 201),
        ("192.0.2.2", 201),
        ("192.0.2.3, 192.0.2.1", 429),  # the client wrote the first of these
        ("192.0.2.2, 10.1.1.1", 429),
        ("2001:db8::1", 201),
        ("2001:db8::2", 429),
    ]:
        assert (await new_guest(api, forwarded_for(chain))).status_code == status, chain
    path, secure = "/v1/codes/K7QXM4/qr", str(api.http.base_url).replace("http", "https")
    forwarded = await api.http.get(path, headers={"X-Forwarded-Proto": "https"})
    assert forwarded.text == (await api.http.get(path, params={"origin": secure})).text


async def test_the_forwarded_address_of_an_untrusted_peer_is_ignored(gateway_with):
    api = await gateway_with(GUESTS=few(limits.GUESTS, 1), trusted_proxies="10.0.0.0/8")
    ok(await new_guest(api, forwarded_for("192.0.2.1")))
    assert refusal(await new_guest(api, forwarded_for("192.0.2.2"))) == LIMITED
    forwarded = await api.http.get("/v1/codes/K7QXM4/qr", headers={"X-Forwarded-Proto": "https"})
    assert forwarded.text == (await api.http.get("/v1/codes/K7QXM4/qr")).text


async def test_every_way_of_opening_a_table_counts_and_asking_again_does_not(
    gateway_with, idle_stack
):
    api = await gateway_with("bots", "scheduler", "tables", TABLES=few(limits.TABLES, 5))
    past = await with_two_days(api, idle_stack)
    first, second = [await api.game(1, rules=QUICK, bots=["easy"]) for _ in range(2)]
    await asyncio.gather(first.finish(), second.finish())
    ana, bo = first.guests[0], second.guests[0]
    bad_bot = await ana.post("/v1/tables", json={"preset": "classic", "bots": ["easy.>"]})
    assert refusal(bad_bot) == (400, "invalid")
    await ana.do(first.id, type="rematch"), await ana.do(first.id, type="rematch")
    for _ in range(2):
        ok(await ana.post("/v1/daily/table")), ok(await ana.post("/v1/matchmaking"))

    for path in ("/v1/tables", "/v1/daily/table", f"/v1/daily/{past}/practice", "/v1/matchmaking"):
        assert refusal(await bo.post(path, json={"preset": "classic"})) == LIMITED, path
    assert refusal(await bo.send(second.id, type="rematch")) == LIMITED
    async with api.socket(second.id, token=bo.token) as socket:
        assert (await socket.ask(type="rematch"))["code"] == "rate_limited"
    assert (await second.view())["rematch"] is None


async def test_right_codes_cost_nothing_and_a_blocked_guesser_learns_nothing(
    gateway_with, idle_stack
):
    api = await gateway_with("tables", WRONG_CODES=few(limits.WRONG_CODES, 3))
    right = (await (await api.guest()).open())["code"]
    wrong = "333333" if right != "333333" else "444444"

    async def statuses(code):
        answers = await asyncio.gather(*(api.http.get(f"/v1/codes/{code}") for _ in range(35)))
        return Counter(answer.status_code for answer in answers)

    assert await statuses(right) == {200: 35}
    assert await statuses(wrong) == {404: 3, 429: 32}
    hit, miss = [await api.http.get(f"/v1/codes/{code}") for code in (right, wrong)]
    assert refusal(hit) == refusal(miss) == LIMITED
    assert (hit.headers.keys(), hit.json().keys()) == (miss.headers.keys(), miss.json().keys())
    idle_stack.skip(HOUR_MS / 1000)
    assert await statuses(right) == {200: 35}


async def test_commands_are_limited_for_each_socket_and_each_guest(gateway_with, idle_stack):
    api = await gateway_with("tables", COMMANDS=few(limits.COMMANDS, 2))
    ana, bo = await api.guest(), await api.guest()
    table = (await ana.open())["id"]
    await ana.do(table, type="join"), await ana.do(table, type="join")
    assert refusal(await ana.send(table, type="join")) == LIMITED
    await bo.do(table, type="join")
    async with api.socket(table, token=ana.token) as socket:
        assert (await socket.ask(type="join"))["type"] == "update"
        await socket.connection.send("not a command")
        refused = await socket.ask(type="start", id="mine")
        assert (refused["code"], refused["retry_after_ms"] > 0) == ("rate_limited", True)
        assert (await api.view(table))["phase"] == "lobby"
        idle_stack.skip(HOUR_MS / 1000)
        assert (await socket.ask(type="join", id="mine"))["type"] == "update"


async def test_cpu_heavy_routes_are_limited(gateway_with):
    one_each = {n: few(getattr(limits, n), 1) for n in ("RENAMES", "ADVICE", "REVIEWS", "QR_CODES")}
    api = await gateway_with("bots", **one_each)
    ana = await api.guest()
    for method, path, body, status in [
        ("PATCH", "/v1/guests/me", {"name": "Bo"}, 200),
        ("POST", "/v1/advice", ADVICE, 200),
        ("GET", "/v1/tables/any/review", None, 404),
        ("GET", "/v1/codes/K7QXM4/qr", None, 200),
    ]:
        assert (await ana.ask(method, path, json=body)).status_code == status
        assert refusal(await ana.ask(method, path, json=body)) == LIMITED, path
    assert refusal(await ana.post("/v1/tables/any/hint")) == LIMITED


async def test_the_limits_can_be_turned_off(gateway_with):
    api = await gateway_with(
        rate_limits="off",
        GUESTS=few(limits.GUESTS, 1),
        WRONG_CODES=few(limits.WRONG_CODES, 1),
        REQUESTS=limits.REQUESTS._replace(per_address=0),
        CONNECTIONS=limits.CONNECTIONS._replace(per_address=0),
    )
    for _ in range(3):
        await api.guest()
        assert refusal(await api.http.get("/v1/codes/333333")) == (404, "not_found")


async def test_a_script_opens_two_hundred_guests_and_tables_and_commands_at_full_speed(
    gateway_with,
):
    api = await gateway_with("tables")
    for _ in range(200):
        host = await api.guest()
        table = (await host.open())["id"]
    async with api.socket(table, token=host.token) as socket:
        assert {(await socket.ask(type="join"))["type"] for _ in range(600)} == {"update"}


async def test_the_python_client_waits_and_sends_again(gateway_with, idle_stack, monkeypatch):
    monkeypatch.setattr("tenthousand.client.sending.LONGEST_PAUSE_S", 0.5)
    await gateway_with("tables", GUESTS=few(limits.GUESTS, 1), COMMANDS=few(limits.COMMANDS, 1))

    async def once_refused(asking):
        before = metric("tenk_refusals_total", code="rate_limited")
        task = asyncio.create_task(asking)
        await until(lambda: metric("tenk_refusals_total", code="rate_limited") > before)
        idle_stack.skip(HOUR_MS / 1000)
        return await task

    async with Client(idle_stack.url) as gateway:
        await gateway.become_guest("Ana")
        assert (await once_refused(gateway.become_guest("Bo"))).name == "Bo"
        table = await gateway.open_table("classic", rules={}, bots=[])
        connection = TableConnection(gateway, table.id)
        await connection.send(Start(id="first")), await connection.send(Start(id="second"))

        async def answers():
            codes = []
            async with aclosing(connection.news()) as news:
                async for each in news:
                    codes += [each.code] if hasattr(each, "code") else []
                    if not connection.waiting:
                        break
            return codes

        assert await once_refused(answers()) == ["too_few_players"] * 2


async def test_an_address_that_has_used_up_its_reads_can_still_play(gateway_with, idle_stack):
    api = await gateway_with("tables", READ_RATE=few(limits.READ_RATE, 3))
    ana = await api.guest()
    table = (await ana.open())["id"]
    await api.view(table), await api.log(table)
    async with api.socket(table, token=ana.token) as socket:
        await socket.receive()
        for path in (f"tables/{table}", f"tables/{table}/stream", "guests/me/tables", "daily"):
            assert refusal(await ana.ask("GET", f"/v1/{path}")) == LIMITED
        assert refusal(await api.http.post("/v1/advice", json=ADVICE)) == LIMITED
        async with api.socket(table) as watcher:
            assert (await watcher.receive())["code"] == "rate_limited"
        assert (await socket.ask(type="add_bot", bot="easy"))["type"] == "update"
    await ana.do(table, type="start")
    ok(await api.http.get("/readyz"))
    idle_stack.skip(HOUR_MS / 1000)
    await api.view(table)


async def test_every_way_of_reading_a_long_table_counts_for_more(gateway_with, idle_stack):
    api = await gateway_with("tables", READ_RATE=few(limits.READ_RATE, 2), EVENTS_PER_READ=2)
    view = await (await api.guest()).open(bots=["easy", "easy"])
    assert view["seq"] == 4

    async def hello():
        async with api.socket(view["id"]) as socket:
            assert (await socket.receive())["type"] == "update"

    async def get(path):
        async with api.http.stream("GET", f"/v1/{path}") as answer:
            assert answer.status_code == 200

    paths = [f"tables/{view['id']}{rest}" for rest in ("", "/events", "/stream")]
    for read in [hello, *(partial(get, path) for path in [*paths, f"codes/{view['code']}"])]:
        await read()
        refused = await api.http.get("/v1/presets")
        assert refusal(refused) == LIMITED
        # The read counted three times, which is one more than the whole burst.
        assert HOUR_MS < refused.json()["retry_after_ms"] <= 2 * HOUR_MS
        idle_stack.skip(3 * HOUR_MS / 1000)


async def test_all_of_an_addresss_guests_and_sockets_share_one_rate_of_play(gateway_with):
    api = await gateway_with("tables", PLAY_RATE=few(limits.PLAY_RATE, 4))
    ana, bo = await api.guest(), await api.guest()
    table = (await ana.open())["id"]
    async with api.socket(table, token=bo.token) as socket:
        assert (await socket.ask(type="join"))["type"] == "update"
        assert (await socket.ask(type="leave"))["code"] == "rate_limited"
    assert refusal(await ana.send(table, type="start")) == LIMITED
    await api.view(table)


async def test_advice_under_new_house_rules_has_a_lower_rate(gateway_with):
    api = await gateway_with("bots", NEW_RULES=few(limits.NEW_RULES, 1))
    for rules, status in [
        ({"target": 5000}, 200),
        ({"target": 6000}, 429),
        ({"target": 5000}, 200),
    ]:
        answer = await api.http.post("/v1/advice", json=ADVICE | {"rules": rules})
        assert answer.status_code == status
