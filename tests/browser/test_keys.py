import pytest
from playwright.async_api import expect

from tests.support.devices import LAPTOP, NO_CLOCK

pytestmark = pytest.mark.slow


async def test_keys_can_be_changed_and_the_device_remembers(room, api, throws):
    laptop = await room.at(await api.game(rules=NO_CLOCK), kind=LAPTOP)
    keys, dialog = laptop.page.keyboard, laptop.page.get_by_role("dialog")
    await laptop.press("Settings")
    await dialog.get_by_role("button", name="Roll").click()
    await keys.press("b")
    await laptop.sees("Roll is now B. Bank is now Space.")
    await dialog.get_by_role("button", name="Die 1").click()
    await keys.press("q")
    await dialog.get_by_label("Dark").check()
    await dialog.get_by_label("Sound").uncheck()
    await laptop.page.reload()

    await laptop.is_on("Your turn")
    await expect(laptop.page.locator("html")).to_have_attribute("data-theme", "dark")
    await keys.press("b")
    await laptop.sees("Tap the dice")
    await keys.press("1")
    await expect(laptop.chosen).to_have_count(0)
    await keys.press("Shift+Q")
    await expect(laptop.chosen).to_have_count(1)
    await laptop.press("Settings")
    await expect(dialog.get_by_label("Sound")).not_to_be_checked()


async def test_space_rolls_after_a_click_on_a_die_and_chooses_one_reached_by_tab(room, api, throws):
    throws("1 5 2 2 3 4", "1 2 3 4")
    laptop = await room.at(await api.game(rules=NO_CLOCK), kind=LAPTOP)
    await laptop.roll()
    await laptop.tab_to("Die 2")
    await laptop.page.keyboard.press("Space")
    await laptop.choose(0)
    await expect(laptop.chosen).to_have_count(2)
    await laptop.page.keyboard.press("Space")
    assert await laptop.next_move() == {"dice": [1, 2, 3, 4]}


async def test_space_rolls_after_a_dialog_that_was_reached_by_tab(room, api, throws):
    laptop = await room.at(await api.game(rules=NO_CLOCK), kind=LAPTOP)
    await laptop.tab_to("Settings")
    await laptop.page.keyboard.press("Enter")
    await laptop.sees("Tumbling dice")
    for key in ("Escape", "Space"):
        await laptop.page.keyboard.press(key)
    await laptop.sees("Tap the dice")
    await expect(laptop.page.locator("dialog")).to_have_count(0)
