"""Moving a guest to another device."""

import re

import pytest
import segno
from playwright.async_api import expect

from tests.support.devices import LAPTOP, NO_CLOCK
from tests.support.players import ok

pytestmark = pytest.mark.slow

BRING = "Bring my games here"


async def guest_id_on(device):
    return await device.page.evaluate("JSON.parse(localStorage.getItem('tenk.guest'))?.id")


async def code_for(guest):
    return ok(await guest.post("/v1/guests/me/transfer"))["code"]


async def dark_squares(device):
    path = device.page.get_by_role("img", name="QR code").locator("path")
    return {(int(x), int(y)) for x, y in re.findall(r"M(\d+) (\d+)", await path.get_attribute("d"))}


def dark_squares_for(link):
    rows = segno.make_qr(link, error="m").matrix_iter(border=4)
    return {(x, y) for y, row in enumerate(rows) for x, dark in enumerate(row) if dark}


async def test_a_link_from_settings_moves_a_guest_only_after_a_tap(room, api):
    ana = await api.guest("Ana")
    laptop, phone = await room.device(LAPTOP, guest=ana), await room.device()
    await laptop.page.clock.install()
    await laptop.visit("/")
    await laptop.press("Settings")
    await laptop.press("Move to another device")
    await laptop.sees("Expires in 10 min")
    link = await laptop.page.locator(".link").inner_text()
    code = await laptop.page.locator(".transfer-code").inner_text()
    assert link == f"{laptop.url}/transfer#{code.replace(' ', '')}"
    assert await dark_squares(laptop) == dark_squares_for(link)
    assert await laptop.barriers() == []

    await phone.page.goto(link)
    await phone.sees("only if you made this link yourself")
    assert phone.page.url == f"{phone.url}/transfer"
    await phone.page.reload()
    await phone.sees("only if you made this link yourself")
    assert await guest_id_on(phone) is None
    await phone.press(BRING)
    await phone.sees("You now play here as Ana.")
    await expect(phone.page.get_by_label("Your name")).to_have_value("Ana")
    assert await guest_id_on(phone) == await guest_id_on(laptop) == ana.id

    await laptop.page.clock.fast_forward("10:01")
    await laptop.sees("The code has expired.")
    await laptop.press("Make a new code")
    await expect(laptop.page.locator(".link")).not_to_have_text(link)


async def test_a_code_is_corrected_in_place_and_another_guest_is_replaced_only_if_asked(room, api):
    table, cy = await api.game(rules=NO_CLOCK), await api.guest("Cy")
    ana = table.guests[0]
    phone = await room.device(guest=cy)
    await phone.visit(f"/table/{table.id}")
    await phone.page.locator(".felt").wait_for()
    tab = await room.second_tab(phone)
    await tab.visit("/")
    await expect(tab.page.get_by_label("Your name")).to_have_value("Cy")
    await phone.press("Settings")
    await phone.press(BRING)
    field = phone.page.get_by_label("Code or link")

    for wrong, reason in {"ACDE": "16 letters and digits", "A" * 16: "That code is wrong"}.items():
        await field.fill(wrong)
        await field.press("Enter")
        await phone.sees(reason)
        await expect(field).to_have_value(wrong)
    assert await phone.barriers() == []
    phone.ignore_errors("404")

    code = await code_for(ana)
    await field.fill(f" {code[:8].lower()} - {code[8:]}")
    await phone.press(BRING)
    await phone.sees(f"You play here as Cy. If you switch to {ana.name}")
    await phone.press("Cancel")
    await phone.sees("Nothing has changed.")
    assert await guest_id_on(phone) == cy.id

    await field.fill(f"Game #2: {phone.url}/transfer#{await code_for(ana)}. See you!")
    await phone.press(BRING)
    await phone.press("Switch")
    await phone.page.locator(".felt").wait_for()
    assert (phone.table, await guest_id_on(phone)) == (table.id, ana.id)
    await expect(tab.page.get_by_label("Your name")).to_have_value(ana.name)


async def test_a_code_stays_on_show_when_the_game_starts_and_then_brings_the_seat(room, api):
    ana, bo = await api.guest("Ana"), await api.guest("Bo")
    table = await ana.open(rules=NO_CLOCK)
    await bo.do(table["id"], type="join")
    phone, chat_app = await room.device(guest=bo), await room.device()
    await phone.visit(f"/table/{table['id']}")
    await phone.is_on("Gather round")
    await phone.press("Settings")
    await phone.press("Move to another device")
    code = phone.page.locator(".transfer-code")
    await code.wait_for()
    for guest, command in ((ana, "start"), (ana, "ready"), (bo, "ready")):
        await guest.do(table["id"], type=command)
    await phone.page.locator("dice-tray").wait_for()
    await expect(code).to_be_visible()

    await chat_app.visit(f"/join/{table['code']}")
    await chat_app.press("Bring my seat here")
    await chat_app.page.get_by_label("Code or link").fill(await code.inner_text())
    await chat_app.press(BRING)
    await expect(chat_app.page.locator(".who")).to_contain_text(["Ana", "You"])


async def test_then_leads_only_to_a_path_of_this_site(room):
    phone = await room.device()
    for then, path in {
        "/replay/a-1%3Fat=7": "/replay/a-1?at=7",
        "//evil.example": "/",
        "/%5Cevil.example": "/",
        "/%09/evil.example": "/",
        "https://evil.example/": "/",
        "javascript:1": "/",
    }.items():
        await phone.visit(f"/transfer?then={then}")
        await expect(phone.control("Not now")).to_have_attribute("href", path)
