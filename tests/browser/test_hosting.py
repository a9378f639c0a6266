"""The host's part in the lobby: inviting, keeping someone out, and being away."""

import re

import pytest
from playwright.async_api import expect

pytestmark = pytest.mark.slow


async def lobby_of_two(room, api):
    ana, bo = await api.guest("Ana"), await api.guest("Bo")
    table = await ana.open()
    await bo.do(table["id"], type="join")
    phones = [await room.device(guest=guest) for guest in (ana, bo)]
    for phone in phones:
        await phone.visit(f"/table/{table['id']}")
        await phone.is_on("Gather round")
    return table, *phones


async def test_a_host_who_has_gone_is_replaced_only_on_request_and_is_told(room, api, stack):
    table, ana, bo = await lobby_of_two(room, api)
    await bo.page.clock.install()
    await bo.page.reload()
    await bo.sees("Waiting for Ana to start the game.")
    await ana.page.goto("about:blank")
    await expect(bo.page.locator(".footer")).to_have_text(
        re.compile(r"Ana, the host, is away\. You can take over in \d+ s")
    )
    stack.skip(61)
    await bo.page.clock.fast_forward(61_000)
    await bo.control("Take over as host").wait_for()
    assert (await api.view(table["id"]))["host"] == 0

    await bo.press("Take over as host")
    await bo.control("Start the game").wait_for()
    await expect(bo.page.locator(".footer")).to_contain_text("Ana is away.")
    await ana.visit(f"/table/{table['id']}")
    await ana.sees("Bo became the host while you were away")
    await expect(bo.page.locator(".footer")).not_to_contain_text("away")


async def test_a_removed_person_can_sit_again_unless_the_host_keeps_them_out(room, api):
    _, ana, bo = await lobby_of_two(room, api)
    confirm = ana.page.get_by_role("button", name="Remove", exact=True)
    await ana.press("Remove Bo")
    await ana.touch_on(confirm)
    await bo.press("Take a seat")
    await bo.sees("At the table: Ana")
    await bo.press("Take a seat")

    await ana.press("Remove Bo")
    await ana.touch_on(ana.page.get_by_label("Do not let them sit again"))
    await ana.touch_on(confirm)
    await bo.sees("The host removed you from this table for good.")
    await expect(bo.control("Take a seat")).to_have_count(0)


async def test_the_invitation_that_is_shared_or_shown_is_the_link_alone(room, api):
    table = await (await api.guest()).open()
    phone = await room.device()
    link = f"{phone.url}/join/{table['code']}"
    await phone.page.add_init_script("navigator.share = async (data) => (window.shared = data)")
    await phone.visit(f"/table/{table['id']}")
    await phone.press("Share link")
    shared = await phone.page.wait_for_function("() => window.shared")
    assert await shared.json_value() == {"text": link}
    await expect(phone.page.locator(".link")).to_have_text(link)
