"""No tap meant for one screen lands on the next. The page's clock is stopped, so a tap is always
as quick as the second of a double tap, until the test lets a moment pass."""

import pytest
from playwright.async_api import expect

from tests.support.devices import LAPTOP, NO_CLOCK, PHONE, centre

pytestmark = pytest.mark.slow

A_MOMENT_MS = 500


async def hasty_player(room, guest, path, kind=PHONE):
    device = await room.device(kind, guest=guest, settles=True)
    await device.stop_clock()
    await device.visit(path)
    return device


async def tap_at_once(device, name):
    await device.page.touchscreen.tap(*await centre(device.control(name)))


async def tap_after_a_moment(device, name):
    await device.control(name).wait_for()
    await device.page.clock.run_for(A_MOMENT_MS)
    await tap_at_once(device, name)


async def test_a_page_a_phase_a_dialog_and_a_decision_each_ignore_the_last_tap(room, api, throws):
    ana = await api.guest("Ana")
    lobby = await ana.open(rules=NO_CLOCK, bots=["easy"])
    phone = await hasty_player(room, ana, f"/table/{lobby['id']}")
    await tap_after_a_moment(phone, "Start")
    await phone.is_on("How to play")
    await tap_at_once(phone, "Got it")
    await tap_after_a_moment(phone, "Settings")
    assert phone.commands == ["start"]

    await tap_at_once(phone, "Close")
    await expect(phone.page.get_by_role("dialog")).to_be_visible()
    await tap_after_a_moment(phone, "Close")
    await tap_at_once(phone, "Got it")
    await expect(phone.page.locator("dialog")).to_have_count(0)
    assert phone.commands == ["start"]

    await tap_after_a_moment(phone, "Got it")
    await phone.is_on("Your turn")
    await tap_at_once(phone, "Roll")
    await expect(phone.advice).to_contain_text("Tap Roll")
    await tap_after_a_moment(phone, "Roll")
    await expect(phone.dice).to_have_count(6)
    await phone.page.clock.run_for(10)
    await phone.page.touchscreen.tap(*await centre(phone.dice.first))
    await expect(phone.chosen).to_have_count(1)
    await tap_at_once(phone, "Roll")
    await phone.page.keyboard.press("Space")
    await tap_after_a_moment(phone, "Ten Thousand, home")
    assert phone.commands == ["start", "ready", "roll"]

    await tap_at_once(phone, "Play with bots")
    await expect(phone.page).to_have_url(f"{phone.url}/")


async def test_a_button_that_takes_anothers_place_ignores_its_tap(room, api, throws):
    table = await api.game(rules=NO_CLOCK)
    phone = await hasty_player(room, table.guests[1], f"/table/{table.id}")
    await phone.is_on("Ana\N{RIGHT SINGLE QUOTATION MARK}s turn")
    await phone.page.clock.run_for(A_MOMENT_MS)
    await table.guests[1].do(table.id, type="leave")
    await tap_at_once(phone, "Take my seat back")
    await tap_after_a_moment(phone, "Settings")
    await expect(phone.page.get_by_role("dialog")).to_be_visible()
    assert phone.commands == []


async def test_a_held_key_or_a_slow_click_does_not_carry_over(room, api, throws):
    ana = await api.guest("Ana")
    lobby = await ana.open(rules=NO_CLOCK, bots=["easy"])
    laptop = await hasty_player(room, ana, f"/table/{lobby['id']}", LAPTOP)
    keys, mouse = laptop.page.keyboard, laptop.page.mouse
    await laptop.control("Start").focus()
    await laptop.page.clock.run_for(A_MOMENT_MS)
    await keys.down("Enter")
    await expect(laptop.control("Got it")).to_be_focused()
    await laptop.control("Got it").hover()
    await mouse.down()
    await laptop.page.clock.run_for(A_MOMENT_MS)
    await mouse.up()
    await keys.down("Enter")  # a repeat, since the key has not come up
    await keys.up("Enter")
    await expect(laptop.control("Got it")).to_be_focused()
    assert laptop.commands == ["start"]
    await keys.press("Enter")
    await laptop.is_on("Your turn")
