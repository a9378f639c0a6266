"""A host lists a table, and the people who sit there are told."""

import pytest
from playwright.async_api import expect

from tests.support.console import open_console
from tests.support.players import ok

pytestmark = pytest.mark.slow

PUBLIC = "the names here are public"


async def listed(api):
    return [table["id"] for table in ok(await api.http.get("/v1/tables"))["tables"]]


async def test_the_host_chooses_who_can_find_a_table_and_the_others_are_told(room, api):
    host = await room.device()
    await host.visit("/")
    await host.press("Play with friends")
    await expect(host.page.get_by_label("Private")).to_be_checked()
    assert await listed(api) == []
    invitation = f"/join/{(await api.view(host.table))['code']}"
    friend = await room.device()
    await friend.visit(invitation)
    await friend.sees("At the table")
    await expect(friend.page.get_by_text(PUBLIC)).to_have_count(0)

    await host.page.get_by_label("Anyone can join").check()
    await host.sees(PUBLIC)
    assert await listed(api) == [host.table]
    await friend.visit(invitation)
    await friend.sees(PUBLIC)
    await friend.press("Take a seat")
    await friend.is_on("Gather round")
    await friend.sees("Anyone can find this table, join it")
    await expect(friend.page.locator(".footer")).to_contain_text("The names here are public.")
    await expect(friend.page.get_by_label("Private")).to_be_hidden()

    await host.page.get_by_label("Anyone can watch").check()
    await friend.sees("watch it once it starts")
    assert await listed(api) == []
    await host.press("Leave the table")
    await expect(friend.page.get_by_role("radio", name="Anyone can watch")).to_be_checked()
    await friend.page.get_by_label("Private").check()
    await friend.sees("This table is private")


async def test_a_game_with_bots_is_public_only_when_asked_each_time(room, api):
    phone = await room.device()
    for is_public in (True, False):
        await phone.visit("/bots")
        choice = phone.page.get_by_label("Let anyone watch")
        await expect(choice).not_to_be_checked()
        await choice.set_checked(is_public)
        await phone.press("Start the game")
        await phone.is_on("How to play")
        await expect(phone.page.get_by_text(PUBLIC)).to_have_count(int(is_public))
        await phone.press("Got it")
        await phone.page.locator(".felt").wait_for()
        assert (phone.table in await listed(api)) == is_public
        await phone.press("This table")
        await phone.sees("Anyone can watch with the code")
        await expect(phone.page.get_by_text(PUBLIC)).to_have_count(int(is_public))


async def test_the_console_words_a_change_of_listing(room, api, operator):
    ana = await api.guest()
    table = (await ana.open())["id"]
    await ana.do(table, type="set_listing", listing="open")
    console = await open_console(room, operator, f"tables/{table}")
    await console.sees("The host lets anyone join.")
