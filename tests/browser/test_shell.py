import pytest
from playwright.async_api import expect

pytestmark = pytest.mark.slow


async def test_a_message_shows_above_an_open_dialog_and_outlasts_it(room):
    phone = await room.device()
    await phone.visit("/")
    await phone.press("Settings")
    await phone.stop_clock()
    await phone.page.evaluate("""async () => {
      const main = document.querySelector("script[type=module]").src;
      (await import(new URL("ui/shell.js", main))).showMessage("Copied.");
    }""")
    await expect(phone.page.locator("dialog .message")).to_have_text("Copied.")
    await phone.press("Close")
    await expect(phone.page.locator(".bar .message")).to_have_text("Copied.")
