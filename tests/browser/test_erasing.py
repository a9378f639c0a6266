"""Downloading one's data, and what an erasure does to each device."""

import json

import pytest
from playwright.async_api import expect

from tests.support.devices import NO_CLOCK
from tests.support.players import ok, refusal

pytestmark = pytest.mark.slow

ERASED = "Your name and games were erased."

# A tab that is recording a move writes its record back just after another tab has removed it.
WRITE_BACK_LATE = """{
  const records = Object.entries(localStorage).filter(([key]) => key.startsWith("tenk.seen."));
  addEventListener("storage", () => {
    if (localStorage.getItem("tenk.guest")) return;
    for (const [key, record] of records.splice(0)) localStorage.setItem(key, record);
  });
}"""


async def stored(device):
    return await device.page.evaluate("({...localStorage})")


async def test_a_player_downloads_their_data_and_erases_themselves_in_mid_game(room, api):
    table = await api.game(rules=NO_CLOCK)
    ana = table.guests[0]
    phone = await room.at(table)
    tab = await room.second_tab(phone)
    await tab.visit("/")
    await expect(tab.page.get_by_label("Your name")).to_have_value(ana.name)
    assert f"tenk.seen.{table.id}" in await stored(phone)

    await phone.press("Settings")
    async with phone.page.expect_download() as downloading:
        await phone.press("Download my data")
    data = (await (await downloading.value).path()).read_text()
    assert json.loads(data)["name"] == ana.name
    assert table.id in data
    assert ana.token not in data

    await phone.press("Erase me")
    await phone.press("Cancel")
    await expect(phone.page.locator("dialog")).to_have_count(1)
    assert await phone.barriers() == []
    assert ok(await ana.ask("GET", "/v1/guests/me"))["name"] == ana.name
    await phone.press("Erase me")
    await phone.touch_on(phone.page.get_by_role("button", name="Erase", exact=True))
    await phone.sees(ERASED)

    assert refusal(await ana.ask("GET", "/v1/guests/me")) == (401, "unauthenticated")
    for each in (phone, tab):
        await each.is_on("Roll again, or bank it?")
        await expect(each.page.get_by_label("Your name")).not_to_have_value(ana.name)
        each.ignore_errors("401")
    assert (await stored(phone)).keys() == {"tenk.settings", "tenk.name"}
    seat = (await table.view())["seats"][0]
    assert seat["stand_in"]
    assert not seat.get("name")


async def test_a_second_tab_at_the_table_keeps_no_record_of_an_erased_guests_seat(room, api):
    ana = await api.guest("Ana")
    table = (await ana.open(rules=NO_CLOCK, bots=["easy"]))["id"]
    await ana.do(table, type="start")
    phone = await room.device(guest=ana)
    await phone.visit(f"/table/{table}")
    await phone.press("Got it")
    await phone.page.locator(".felt").wait_for()
    tab = await room.second_tab(phone)
    await tab.page.add_init_script(WRITE_BACK_LATE)
    for each in (phone, tab):
        each.ignore_errors("401")

    async with tab.kept_waiting("**/v1/guests/me"):  # so that it learns from the other tab
        await tab.page.reload()
        await tab.page.locator(".felt").wait_for()
        assert "entropy" in str(await stored(tab))
        await phone.press("Settings")
        await phone.press("Erase me")
        await phone.touch_on(phone.page.get_by_role("button", name="Erase", exact=True))
        await tab.control("Bring my seat").wait_for()
        assert "entropy" not in str(await stored(tab))


async def test_a_guest_who_was_erased_starts_afresh_under_another_name(room, api):
    guest = await api.guest("Ana")
    phone = await room.device(guest=guest)
    async with phone.page.expect_response("**/v1/guests/me"):
        await phone.visit("/bots")
    assert (await guest.ask("DELETE", "/v1/guests/me")).is_success
    await phone.press("Start the game")
    await phone.sees(ERASED)
    assert "Ana" not in str(await stored(phone))

    await phone.press("Start the game")
    await phone.is_on("How to play")
    assert (await api.view(phone.table))["seats"][0]["name"] != "Ana"
    phone.ignore_errors("401")


async def test_a_guest_who_was_erased_can_still_watch(room, api):
    table, guest = await api.game(rules=NO_CLOCK), await api.guest("Cy")
    assert (await guest.ask("DELETE", "/v1/guests/me")).is_success
    phone = await room.device(guest=guest)
    await phone.visit(f"/table/{table.id}")
    await expect(phone.page.locator(".total")).to_have_text(["0", "0"])
    assert "Cy" not in (await stored(phone)).get("tenk.name", "")
    phone.ignore_errors("401")


async def test_open_screens_lose_a_guest_who_is_erased_elsewhere(room, api):
    finished = await api.game(rules={**NO_CLOCK, "target": 2000, "opening": 0})
    await finished.finish()
    ana, other = finished.guests
    ok(await ana.ask("PATCH", "/v1/guests/me", json={"name": "Zelda"}))
    ana.name = "Zelda"
    lobby = await other.open(preset="classic", rules=NO_CLOCK)
    for guest, command in ((ana, "join"), (other, "start"), (ana, "ready"), (other, "ready")):
        await guest.do(lobby["id"], type=command)
    playing, result, finding = [await room.device(guest=ana) for _ in range(3)]
    others = await room.device(guest=other)
    for device in (result, others):
        await device.visit(f"/table/{finished.id}")
        await device.page.locator(".standings").wait_for()
    await others.sees("Zelda")
    await playing.visit(f"/table/{lobby['id']}")
    await playing.page.locator(".felt").wait_for()
    await finding.visit("/find")
    await finding.sees("Looking for other players")

    assert (await ana.ask("DELETE", "/v1/guests/me")).is_success
    for device in (playing, result, finding):
        await device.page.wait_for_function("() => !localStorage.getItem('tenk.guest')", polling=25)
        assert "Zelda" not in str(await stored(device))
        device.ignore_errors("401")
    await playing.page.locator(".felt").wait_for()
    await result.page.locator(".standings").wait_for()
    await finding.is_on("Roll again, or bank it?")
    for device in room.devices:
        await expect(device.page.locator("html")).not_to_contain_text("Zelda")
    assert await room.stack.sql.fetchval("SELECT count(*) FROM guests") == 1


async def test_a_name_changed_elsewhere_reaches_every_tab(room, api):
    guest = await api.guest("Ana")
    phone = await room.device(guest=guest)
    async with phone.page.expect_response("**/v1/guests/me"):
        await phone.visit("/")
    ok(await guest.ask("PATCH", "/v1/guests/me", json={"name": "Zelda"}))
    for each in (await room.second_tab(phone), phone):
        await expect(each.page.get_by_label("Your name")).to_have_value("Zelda")
    holds_no_old_name = "() => !Object.values(localStorage).join().includes('\"Ana\"')"
    await phone.page.wait_for_function(holds_no_old_name, polling=25)
