"""Seating outside bots from the lobby, and the warning about those that are not online."""

import pytest
from playwright.async_api import expect

from tests.support.bot_sockets import bot_socket
from tests.support.legibility import illegible

pytestmark = pytest.mark.slow

LONG = "w" * 32


async def test_a_host_seats_an_online_bot_and_sees_it_go(room, api, stack):
    ana = await api.guest("Ana")
    table = (await ana.open())["id"]
    host = await room.device(guest=ana)
    await host.visit(f"/table/{table}")
    choice = host.page.get_by_label("The bot to add")
    await expect(choice).to_have_value("medium")
    await choice.select_option("hard")
    async with bot_socket(stack, await stack.bot_token("careful")):
        await host.sees("1 outside bot is online")
        await expect(choice).to_have_value("hard")
        await choice.select_option("careful")
        await host.press("Add a bot")
        await expect(host.page.locator(".seats")).to_contain_text("Careful bot")
        await expect(host.page.locator("main")).not_to_contain_text("not online")
    await host.sees("Careful bot is not online.")
    await expect(choice.locator(":checked")).to_have_text("Careful (not online)")
    assert [seat["bot"] for seat in (await api.view(table))["seats"]] == [None, "careful"]


async def test_everyone_in_the_lobby_is_warned_of_a_misspelt_bot(room, api, stack):
    ana, bo = await api.guest("Ana"), await api.guest("Bo")
    table = (await ana.open(bots=["exprt", "easy"]))["id"]
    await bo.do(table, type="join")
    host, other = await room.device(guest=ana), await room.device(guest=bo)
    async with bot_socket(stack, await stack.bot_token(LONG)):
        for phone in (host, other):
            await phone.visit(f"/table/{table}")
            await phone.sees("Exprt bot is not online. Until a bot connects, the table makes")
            marked = phone.page.locator(".seats li", has_text="not online")
            await expect(marked).to_have_text(["Exprt botnot online"])
        await expect(host.page.locator(".footer")).to_contain_text("1 bot is not online.")
        await host.sees("1 outside bot is online")
        assert await illegible(host.page, "lobby-bots") == []
    await ana.do(table, type="add_bot", bot=LONG)
    await host.sees("2 bots are not online.")
    assert await illegible(host.page, "lobby-bots-long") == []
