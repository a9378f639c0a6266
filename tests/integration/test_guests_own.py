"""A guest on several devices, the list of their tables, and the export of their data."""

import asyncio

import pytest

from tenthousand.store.transfers import MAX_OPEN_TRANSFERS, MAX_TOKENS
from tests.support.players import QUICK, Table, ok, refusal

NO_SUCH_CODE = (404, "not_found")


async def offer(guest):
    return ok(await guest.post("/v1/guests/me/transfer"))["code"]


async def take(api, code):
    return await api.http.post("/v1/guests/transfer", json={"code": code})


async def test_a_transfer_code_is_good_once_and_for_ten_minutes(api, stack):
    ana = await api.guest()
    first, late = await offer(ana), await offer(ana)
    stack.skip(540)
    typed = f" {first[:8].lower()}-{first[8:]} "
    answers = await asyncio.gather(*(take(api, typed) for _ in range(4)))
    (taken,) = [answer.json() for answer in answers if answer.is_success]
    assert (taken["id"], taken["name"]) == (ana.id, "Ana")
    assert taken["token"] != ana.token
    stack.skip(60)
    for code in (first, late, "", "\x00", "not a code"):
        assert refusal(await take(api, code)) == NO_SUCH_CODE
    assert first not in str(await stack.sql.fetch("TABLE transfers"))


@pytest.mark.shared_stack
async def test_two_devices_share_a_seat_and_todays_game_until_the_guest_is_erased(api):
    phone, stranger = await api.guest(), await api.guest("Bo")
    laptop = await phone.on_another_device()
    table = (await phone.open(bots=["easy"]))["id"]
    await laptop.do(table, type="start")

    opened = await asyncio.gather(*(each.post("/v1/daily/table") for each in (phone, laptop)))
    (daily,) = {ok(answer)["id"] for answer in opened}
    for device in (phone, laptop):
        async with api.socket(daily, token=device.token) as socket:
            assert (await socket.ask(type="join"))["type"] == "update"
    assert refusal(await stranger.ask("GET", f"/v1/tables/{daily}")) == (403, "sealed")

    code = await offer(phone)
    await laptop.ask("DELETE", "/v1/guests/me")
    assert refusal(await take(api, code)) == NO_SUCH_CODE
    for device in (phone, laptop):
        assert refusal(await device.ask("GET", "/v1/guests/me")) == (401, "unauthenticated")
        assert not (await device.ask("GET", f"/v1/tables/{daily}")).is_success


async def test_a_guest_keeps_only_the_newest_codes_and_tokens(api, stack):
    devices, codes = [await api.guest()], []
    for _ in range(MAX_OPEN_TRANSFERS + 1):
        stack.skip(0.01)
        codes.append(await offer(devices[0]))
    assert refusal(await take(api, codes[0])) == NO_SUCH_CODE
    for _ in range(MAX_TOKENS):
        stack.skip(0.01)
        devices.append(await devices[-1].on_another_device())
    working = [(await each.ask("GET", "/v1/guests/me")).is_success for each in devices[:2]]
    assert working == [False, True]


@pytest.mark.shared_stack
async def test_a_guests_tables_say_whose_turn_it_is_and_the_totals_so_far(api):
    table = await api.game(rules={"opening": 0})
    view = await table.play_until(lambda view: any(seat["total"] for seat in view["seats"]))
    mover = table.mover(view)
    for guest in table.guests:
        (listed,) = await guest.tables()
        assert listed["totals"] == [seat["total"] for seat in view["seats"]]
        assert (listed["turn"], listed["your_turn"]) == (view["turn"]["seat"], guest is mover)
        assert [seat["label"] for seat in listed["seats"]] == ["Ana", "Bo"]
    await mover.do(table.id, type="leave")
    assert not (await mover.tables())[0]["your_turn"]


async def test_a_log_that_cannot_be_read_does_not_hide_a_guests_other_games(api, stack):
    ana = await api.guest()
    broken, sound = [(await ana.open(bots=["easy"]))["id"] for _ in range(2)]
    for table in (broken, sound):
        await ana.do(table, type="start")
    await stack.sql.execute("INSERT INTO events VALUES ($1, 999, 'new', '{', -1, 1)", broken)
    await stack.restart("tables")  # until then its owner has the table in memory
    assert {table["id"] for table in await ana.tables()} == {broken, sound}


@pytest.mark.shared_stack
async def test_the_export_has_every_table_and_day_and_no_secret(api):
    table = await api.game(rules=QUICK)
    ended = await table.finish()
    ana = table.guests[0]
    daily = ok(await ana.post("/v1/daily/table", json={"bot_pace_ms": 0}))["id"]
    await ana.do(daily, type="ready")
    await Table(api, daily, [ana], sealed=True).finish()
    lobbies = [(await ana.open())["id"] for _ in range(101)]
    code = await offer(ana)

    answer = await ana.ask("GET", "/v1/guests/me/export")
    export = ok(answer)
    assert (export["id"], export["name"]) == (ana.id, "Ana")
    assert sorted(each["id"] for each in export["tables"]) == sorted([table.id, daily, *lobbies])
    assert export["tables"][-1]["totals"] == [seat["total"] for seat in ended["seats"]]
    assert [day["table"] for day in export["days"]] == [daily]
    assert (len(export["tokens_made_at"]), len(export["transfers_expire_at"])) == (1, 1)
    assert ana.token not in answer.text
    assert code not in answer.text
