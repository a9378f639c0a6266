"""What a player sees of a ban and of a forbidden name, and how they report a name."""

import pytest
from playwright.async_api import expect

from tests.support.devices import NO_CLOCK
from tests.support.players import QUICK, Table, ok
from tests.support.rankings import finish_todays_game, start_on_the_second_day

pytestmark = pytest.mark.slow

BANNED = "An operator has banned you"


@pytest.fixture
async def stack(idle_stack):
    return await start_on_the_second_day(idle_stack, winners=1)


async def test_a_banned_guest_is_told_and_stays_the_same_guest(room, stack, api, operator):
    table = await api.game(rules=NO_CLOCK)
    ban = f"/v1/operator/guests/{table.guests[0].id}/ban"
    phone = await room.at(table)
    phone.ignore_errors("403")
    strip = phone.page.locator(".notice")
    assert (await operator.ask("PUT", ban, json={"reason": "Abuse"})).is_success
    await expect(strip).to_contain_text(BANNED)
    await phone.press("Take my seat back")
    await expect(phone.page.locator(".message")).to_contain_text(BANNED)

    await phone.visit("/")
    await expect(strip).to_contain_text(BANNED)
    await phone.press("Find a game")
    await phone.is_on("You cannot play here")
    assert (await operator.ask("DELETE", ban)).is_success
    await phone.press("Home")
    await phone.press("Play with friends")
    await phone.is_on("Gather round")
    await expect(strip).not_to_contain_text(BANNED)
    assert await stack.sql.fetchval("SELECT count(*) FROM guests") == 2


async def test_a_made_up_name_that_is_forbidden_can_be_changed_on_any_screen(room, operator):
    ok(await operator.ask("PUT", "/v1/operator/words", json={"words": ["badger"]}))
    for path, button, then, goal in (
        ("/", "Play with friends", ["Play with friends"], "Gather round"),
        ("/bots", "Start the game", ["Use this name", "Start the game"], "How to play"),
        ("/find", None, ["Use this name"], "Finding a game"),
    ):
        phone = await room.device()
        phone.ignore_errors("400")
        await phone.page.add_init_script("""localStorage["tenk.name"] ??= '"Bold Badger"'""")
        await phone.visit(path)
        if button:
            await phone.press(button)
        field = phone.page.get_by_label("Your name")
        await expect(field).to_have_attribute("aria-invalid", "true")
        await expect(phone.page.locator(".name .problem")).not_to_be_empty()
        await field.fill("Bold Otter")
        for name in then:
            await phone.press(name)
        await phone.is_on(goal)
        await phone.page.close()


async def test_a_name_is_reported_from_a_lobby_a_game_a_result_and_the_ranking(room, api, operator):
    me, *others = [await api.guest(name) for name in ("Me", "Ana", "Bo", "Cy", "Di")]
    table = (await me.open(bots=["easy"], rules=QUICK | NO_CLOCK))["id"]
    for guest in others[:3]:
        await guest.do(table, type="join")
    phone = await room.device(guest=me)

    async def report(name, *, offered):
        await expect(phone.control("Report the name")).to_have_count(offered)
        await phone.press(f"Report the name {name}")
        async with phone.page.expect_response("**/reports") as answer:
            await phone.touch_on(phone.page.get_by_role("button", name="Report", exact=True))
        assert (await answer.value).ok
        await phone.sees("Thank you")

    await phone.visit(f"/table/{table}")
    await report("Ana", offered=3)
    await me.do(table, type="start")
    for guest in (me, *others[:3]):
        await guest.do(table, type="ready")
    await phone.page.locator(".felt").wait_for()
    await phone.press("This table")
    await phone.press("Report a name")
    await report("Bo", offered=3)
    await Table(api, table, [me, *others]).finish()
    await phone.page.locator(".standings").wait_for()
    await report("Cy", offered=3)
    for guest in (me, others[3]):
        await finish_todays_game(guest)
    await phone.visit("/today")
    await report("Di", offered=1)
    queue = ok(await operator.ask("GET", "/v1/operator/reports"))["guests"]
    assert sorted(each["name"] for each in queue) == ["Ana", "Bo", "Cy", "Di"]
