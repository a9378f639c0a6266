"""One person against bots has no clock unless they set one."""

import pytest
from playwright.async_api import expect

pytestmark = pytest.mark.slow


async def rules_at_start(phone, api):
    await phone.press("Start the game")
    await phone.is_on("How to play")
    return (await api.view(phone.table))["rules"]


async def test_classic_has_no_clock_and_a_change_of_game_keeps_house_rules(room, api):
    phone = await room.device()
    await phone.visit("/bots")
    await phone.press("House rules")
    await phone.page.get_by_label("Play to").select_option("2,000")
    await phone.page.get_by_role("radio", name="Classic").tap()
    await phone.sees("1,000 to open · no clock · with your house rule")
    await expect(phone.page.get_by_label("Play to")).to_have_value("2000")
    rules = await rules_at_start(phone, api)
    assert (rules["target"], rules["opening"], rules["turn_seconds"]) == (2000, 1000, 0)

    await phone.visit("/bots")
    await phone.press("House rules")
    await phone.page.get_by_label("Time for a turn").select_option("1 min")
    assert (await rules_at_start(phone, api))["turn_seconds"] == 60


async def test_a_lobby_has_no_clock_while_only_bots_have_come(room, api):
    ana, bo = await api.guest("Ana"), await api.guest("Bo")
    phone = await room.device(guest=ana)
    clock = phone.page.get_by_label("Time for a turn")
    table = (await ana.open(bots=["easy"]))["id"]
    await phone.visit(f"/table/{table}")
    await phone.sees("With only bots, there is no clock unless you set one.")
    await expect(clock).to_have_value("0")
    await phone.page.get_by_role("radio", name="500").tap()
    await api.view_when(table, lambda view: view["rules"]["opening"] == 500)
    await bo.do(table, type="join")
    await expect(clock).to_have_value("60")
    await bo.do(table, type="leave")
    await phone.sees("500 to open · no clock")
    rules = await rules_at_start(phone, api)
    assert (rules["opening"], rules["turn_seconds"]) == (500, 0)

    await phone.visit(f"/table/{(await ana.open(bots=['easy']))['id']}")
    await expect(clock).to_have_value("0")
    await clock.select_option("1 min")
    await phone.page.reload()
    assert (await rules_at_start(phone, api))["turn_seconds"] == 60
