"""Adding the game to a home screen."""

import json

import pytest

from tests.support.images import png_size

pytestmark = pytest.mark.slow


async def test_the_browser_reads_a_manifest_that_makes_the_game_installable(room, api, stack):
    """The headless shell never reports installability errors, so this checks Chrome's criteria."""
    phone = await room.device(url=stack.url)
    await phone.visit("/rules")
    devtools = await phone.page.context.new_cdp_session(phone.page)
    found = await devtools.send("Page.getAppManifest")
    assert found["errors"] == []
    # Installed apps know the game by these two, so no release may change them.
    assert found["url"] == f"{stack.url}/web/manifest.webmanifest"
    assert found["manifest"]["id"] == f"{stack.url}/"

    manifest = json.loads(found["data"])
    assert manifest["name"] == "Ten Thousand"
    assert (manifest["start_url"], manifest["display"]) == ("/", "standalone")
    icons = {(icon.get("purpose", "any"), icon["sizes"]): icon["src"] for icon in manifest["icons"]}
    assert icons.keys() == {("any", "192x192"), ("any", "512x512"), ("maskable", "512x512")}
    apple = phone.page.locator("link[rel=apple-touch-icon]")
    icons["apple", "180x180"] = await apple.get_attribute("href")
    for (_, size), path in icons.items():
        assert "{}x{}".format(*png_size((await api.http.get(path)).content)) == size


async def test_a_guest_asks_for_persistent_storage_unless_the_browser_would_prompt(room, stack):
    for agent, asks in (("Chrome/140", True), ("Firefox/140", False)):
        phone = await room.device(url=stack.url, user_agent=agent)
        await phone.page.add_init_script(
            "window.asked = false; navigator.storage.persist = async () => (window.asked = true)"
        )
        await phone.visit("/")
        await phone.press("Play with friends")
        await phone.page.wait_for_url("**/table/*")
        assert await phone.page.evaluate("asked") is asks


async def test_safari_says_how_to_keep_a_guest_and_the_installed_app_asks_for_them(room, api):
    tab, app = await room.device(guest=await api.guest()), await room.device()
    for device, standalone in ((tab, "false"), (app, "true")):
        await device.page.add_init_script(f"navigator.standalone = {standalone}")
        await device.visit("/")
    await tab.sees("Safari forgets you after 7 days")
    await app.press("Bring my games from Safari")
    await app.is_on("Bring your games here")
