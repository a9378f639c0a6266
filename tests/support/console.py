"""The operator's console in a browser."""

from playwright.async_api import expect

from tests.support.devices import LAPTOP


async def open_console(room, operator, screen="now", kind=LAPTOP, **options):
    """A device that has signed in, at a screen such as "tables?stuck=1"."""
    device = await room.device(kind, **options)
    await device.visit(f"/console#/{screen}")
    await sign_in(device, operator.token)
    await device.page.locator(".console").wait_for()
    return device


async def sign_in(device, token):
    await device.page.get_by_label("Operator\u2019s token").fill(token)
    await device.press("Sign in")


async def go_to(device, title):
    """By the navigation, which a phone keeps behind a button."""
    if device.touch:
        await device.press("Menu")
    navigation = device.page.get_by_role("navigation")
    await device.touch_on(navigation.get_by_role("link", name=title, exact=True))
    await device.is_on(title)


async def give_reason(device, reason):
    """Answer the open dialog, and wait until its work is done."""
    dialog = device.page.get_by_role("dialog")
    await dialog.get_by_label("Reason").fill(reason)
    await device.touch_on(dialog.locator("button.primary"))
    await expect(dialog).to_have_count(0)


def rows(device, text=None):
    return device.page.locator("tbody tr", has_text=text)


async def barriers(device):
    """The console is denser than the game, so controls under 44 px are allowed."""
    return [found for found in await device.barriers() if not found.startswith("<")]
