import pytest
from playwright.async_api import expect

from tenthousand.bus.messages import Intervene
from tests.support.players import QUICK

pytestmark = pytest.mark.slow


async def test_removing_a_person_is_confirmed_and_they_are_told(room, api):
    ana, bo = await api.guest("Ana"), await api.guest("Bo")
    table = (await ana.open(bots=["easy"]))["id"]
    await bo.do(table, type="join")
    host, other = await room.device(guest=ana), await room.device(guest=bo)
    for phone in (host, other):
        await phone.visit(f"/table/{table}")
    await host.sees("1,000 to open · 60 s a turn")
    await host.press("Remove Easy bot")
    await host.press("Remove Bo")
    await host.page.get_by_role("button", name="Remove", exact=True).tap()
    await other.sees("The host removed you.")


async def test_a_full_table_offers_only_watching(room, api):
    table = await (await api.guest()).open(bots=["easy"] * 5)
    phone = await room.device()
    await phone.visit(f"/join/{table['code']}")
    await phone.is_on("This table is full")
    await phone.press("Watch")
    await phone.sees("The table is full.")
    await expect(phone.control("Take a seat")).to_have_count(0)


async def test_having_left_the_lobby_once_does_not_stop_a_return_from_a_stand_in(room, api):
    ana, bo = await api.guest("Ana"), await api.guest("Bo")
    table = (await ana.open(rules={"turn_seconds": 0}))["id"]
    await bo.do(table, type="join")
    phone = await room.device(guest=bo)
    await phone.visit(f"/table/{table}")
    await phone.press("Leave the table")
    await phone.sees("Play with friends")
    for guest, command in ((bo, "join"), (ana, "start"), (bo, "leave"), (ana, "ready")):
        await guest.do(table, type=command)
    await phone.visit(f"/table/{table}")
    await phone.sees("You are back.")


async def test_the_last_person_to_leave_is_told_that_the_game_will_close(room, api):
    phone = await room.at(await api.game(1, preset="solo", bots=["easy"]))
    await phone.press("This table")
    await phone.press("Leave the table")
    await phone.sees("the game will close in 5 minutes")
    await phone.page.get_by_role("button", name="Leave", exact=True).tap()
    await phone.press("With Easy bot")
    await phone.sees("Unless someone returns, the game closes in")


async def test_a_rematch_is_seen_from_inside_the_review_which_back_keeps_open(room, api):
    table = await api.game(rules=QUICK)
    await table.finish()
    phone = await room.at(table)
    async with phone.kept_waiting("**/review"):
        await phone.press("Review the game")
        await phone.sees("Working it out")
        await expect(phone.control("Check the dice")).not_to_be_in_viewport()  # it is about to move
    await phone.sees("Luck and skill")
    await phone.press("Replay")
    await phone.page.get_by_role("slider").wait_for()
    await phone.page.go_back()
    await phone.page.get_by_text("Luck and skill").scroll_into_view_if_needed()
    await table.guests[1].do(table.id, type="rematch")
    await expect(phone.control("Join the rematch")).to_be_in_viewport()


async def test_an_operators_pause_and_close_are_told_with_their_reasons(room, api, stack):
    table = await api.game(1, preset="solo", bots=["easy"])
    phone = await room.at(table)
    await stack.ask_owner(Intervene(table.id, "pause", "<i>Back soon</i>"))
    await expect(phone.advice).to_contain_text("resumes them: <i>Back soon</i>")
    await stack.ask_owner(Intervene(table.id, "resume", "Done"))
    await expect(phone.advice).to_contain_text("Tap Roll")
    await stack.ask_owner(Intervene(table.id, "close", "Moving house"))
    await phone.sees("Their reason: Moving house")
