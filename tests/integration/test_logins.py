"""A site's own accounts: each is one guest, through races, renames, bans and erasure."""

import asyncio

import pytest

from tenthousand.client import Client
from tenthousand.store.transfers import MAX_TOKENS
from tenthousand_gateway import limits
from tests.support.guards import few, with_two_days
from tests.support.http import http_client
from tests.support.players import Api, Guest, ok, refusal
from tests.support.ports import free_port

ME = "/v1/guests/me"


@pytest.fixture
async def api(gateway_with, idle_stack, issuer):
    issuer.clock = idle_stack.clock
    return await gateway_with(**issuer.settings)


@pytest.fixture
async def operate(api, idle_stack):
    olga = Guest(api, id=None, name="Olga", token=await idle_stack.add_staff("operator", "Olga"))

    async def operate(method, path, **options):
        answer = await olga.ask(method, f"/v1/operator/{path}", **options)
        assert answer.is_success, answer.text

    return operate


async def try_login(api, jwt, **body):
    return await api.http.post("/v1/guests/login", json={"jwt": jwt, **body})


async def test_the_python_client_logs_in(api, idle_stack, issuer):
    async with Client(idle_stack.url) as client:
        guest = await client.log_in(issuer.jwt("a"), name="Ana")
        assert (guest.id, guest.name) == ((await api.log_in(issuer.jwt("a"))).id, "Ana")
        assert (await client.export_guest()).has_login


async def test_an_account_is_one_guest_with_one_daily_table(api, idle_stack, issuer):
    await idle_stack.start("bots", "scheduler", "tables")
    await with_two_days(api, idle_stack)
    phone = await api.log_in(issuer.jwt("a", name="Ana"))
    daily = ok(await phone.post("/v1/daily/table"))["id"]
    laptop, other = await api.log_in(issuer.jwt("a")), await api.log_in(issuer.jwt("A"))
    assert phone.token != laptop.token
    for device in (laptop, phone):
        assert ok(await device.ask("GET", ME)) == {"id": phone.id, "name": "Ana"}
        assert ok(await device.ask("GET", f"/v1/tables/{daily}"))["id"] == daily
        assert ok(await device.post("/v1/daily/table"))["id"] == daily
    assert refusal(await other.ask("GET", f"/v1/tables/{daily}")) == (403, "sealed")
    for guest, has_login in ((phone, True), (await api.guest(), False)):
        assert ok(await guest.ask("GET", f"{ME}/export"))["has_login"] is has_login


async def test_the_same_subject_at_another_issuer_is_another_guest(api, idle_stack, issuer):
    first = await api.log_in(issuer.jwt())
    await idle_stack.restart("gateway", **issuer.settings | {"jwt_issuer": "other"})
    assert (await api.log_in(issuer.jwt(iss="other"))).id != first.id


async def test_first_logins_that_race_on_two_gateways_make_one_guest(api, idle_stack, issuer):
    port = free_port()
    await idle_stack.start("gateway 2", port=port, **issuer.settings)
    async with http_client(base_url=f"http://127.0.0.1:{port}", timeout=30) as http:
        for account in "abcde":
            jwt = issuer.jwt(account, name="Ana")
            devices = await asyncio.gather(*(each.log_in(jwt) for each in [api, Api(http)] * 4))
            for device in devices:
                assert device.name == "Ana"
                assert ok(await device.ask("GET", ME))["id"] == device.id == devices[0].id
    assert await idle_stack.sql.fetchval("SELECT count(*) FROM guests") == 5


async def test_a_login_past_the_limit_of_tokens_drops_the_oldest(api, idle_stack, issuer):
    devices = []
    for _ in range(MAX_TOKENS + 1):
        devices.append(await api.log_in(issuer.jwt()))
        idle_stack.skip(1)
    assert [(await device.ask("GET", ME)).status_code for device in devices[:2]] == [401, 200]
    assert await idle_stack.sql.fetchval("SELECT count(*) FROM guest_tokens") == MAX_TOKENS


async def test_a_bad_jwt_is_401_and_an_issuer_that_is_down_is_503(api, idle_stack, issuer):
    jwt = issuer.jwt()
    issuer.answer = (500, b"")
    assert refusal(await try_login(api, jwt)) == (503, "unavailable")
    issuer.answer = None
    idle_stack.skip(2 * 86_400)
    assert refusal(await try_login(api, jwt)) == (401, "unauthenticated")
    assert refusal(await try_login(api, 7)) == (400, "invalid")
    assert await idle_stack.sql.fetchval("SELECT count(*) FROM guests") == 0


async def test_without_the_settings_there_is_no_login(gateway_with):
    answer = await try_login(await gateway_with(), "a.b.c")
    assert refusal(answer) == (404, "not_found")
    assert "TENK_JWKS_URL" in answer.json()["detail"]


async def test_the_first_usable_claim_is_the_name(api, issuer, operate):
    await operate("PUT", "words", json={"words": ["rude"]})
    assert (await api.log_in(issuer.jwt(name=" Ana ", preferred_username="bo"))).name == "Ana"
    unusable = (None, "", 7, ["Ana"], "x" * 33, "A\0", "\ud800", "Rude", "ana@club.example")
    for number, name in enumerate(unusable):
        jwt = issuer.jwt(f"account {number}", name=name, preferred_username="bo")
        assert (await api.log_in(jwt)).name == "bo"
    jwt = issuer.jwt("u17", name="u17", preferred_username="u17", email="ana@club.example")
    assert (await api.log_in(jwt)).name == "Player"


async def test_a_name_in_the_request_comes_first_and_must_be_allowed(api, issuer, operate):
    await operate("PUT", "words", json={"words": ["rude"]})
    jwt = issuer.jwt(name="Ana")
    for name in ("", "Rude"):
        assert refusal(await try_login(api, jwt, name=name)) == (400, "invalid")
    assert (await api.log_in(jwt, name="Bo")).name == "Bo"
    assert (await api.log_in(jwt, name="Rude")).name == "Bo"


async def test_a_later_login_keeps_a_chosen_or_erased_name(api, issuer, operate):
    jwt = issuer.jwt(name="Ana")
    ana = await api.log_in(jwt)
    ok(await ana.ask("PATCH", ME, json={"name": "Annie"}))
    assert (await api.log_in(jwt, name="Ana")).name == "Annie"
    await operate("DELETE", f"guests/{ana.id}/name")
    assert (await api.log_in(jwt, name="Annie")).name == ""


@pytest.mark.parametrize("is_erased", [False, True])
async def test_a_banned_account_stays_banned_until_the_ban_is_lifted(
    api, issuer, operate, is_erased
):
    jwt = issuer.jwt(name="Ana")
    ana = await api.log_in(jwt)
    await operate("PUT", f"guests/{ana.id}/ban", json={"reason": "A test"})
    if is_erased:
        await operate("DELETE", f"guests/{ana.id}")
    back = await api.log_in(jwt)
    name = "" if is_erased else "Ana"
    assert ok(await back.ask("GET", ME)) == {"id": ana.id, "name": name, "banned": True}
    assert refusal(await back.post("/v1/tables", json={"preset": "classic"})) == (403, "banned")
    assert refusal(await back.ask("DELETE", ME)) == (403, "banned")
    await operate("DELETE", f"guests/{ana.id}/ban")
    assert ok(await back.ask("PATCH", ME, json={"name": "Bo"}))["id"] == ana.id


@pytest.mark.parametrize("by_operator", [False, True])
async def test_erasing_a_guest_forgets_the_account(api, idle_stack, issuer, operate, by_operator):
    jwt = issuer.jwt(name="Ana")
    ana = await api.log_in(jwt)
    await (operate("DELETE", f"guests/{ana.id}") if by_operator else ana.ask("DELETE", ME))
    assert await idle_stack.sql.fetchval("SELECT count(*) FROM logins") == 0
    again = await api.log_in(jwt)
    assert (again.id != ana.id, again.name) == (True, "Ana")


async def test_only_a_first_login_counts_as_a_new_guest_and_every_try_as_a_login(
    gateway_with, issuer
):
    rates = {"GUESTS": few(limits.GUESTS, 1), "LOGINS": few(limits.LOGINS, 4)}
    api = await gateway_with(**rates, **issuer.settings)
    known, new = issuer.jwt("a"), issuer.jwt("b")
    answers = [await try_login(api, jwt) for jwt in (known, new, known, "garbage", known)]
    assert [answer.status_code for answer in answers] == [201, 429, 201, 401, 429]
    assert "new guests" in answers[1].json()["detail"]
    assert "logins" in answers[4].json()["detail"]
