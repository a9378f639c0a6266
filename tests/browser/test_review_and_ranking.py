"""The review's words, every page and day of the ranking, and a link to a sealed game."""

import re

import pytest
from playwright.async_api import expect

from tests.support.players import QUICK, ok
from tests.support.rankings import finish_todays_game, start_on_the_second_day

pytestmark = pytest.mark.slow


@pytest.fixture
async def stack(idle_stack):
    return await start_on_the_second_day(idle_stack, winners=24)


async def test_the_review_says_what_decided_the_game_and_who_played(room, api, throws):
    throws("1 1 1 1 2 3", "1 1 1 1 5 5", "2 2 3 3 4 6")
    table = await api.game(people=3, rules=QUICK)
    ana, bo, cy = table.guests
    await cy.do(table.id, type="leave")
    for guest, keep in ((ana, [1, 1, 1, 1]), (bo, [1, 1, 1])):
        turn = (await table.move())["table"]["turn"]
        await guest.do(table.id, type="bank", decision=turn["decision"], keep=keep)
    await table.finish()

    phone = await room.at(table, seat=1)
    await phone.press("Review the game")
    verdict, headings = phone.page.locator(".verdict"), phone.page.locator("details h2")
    await expect(verdict).to_have_text("You lost because of your own mistake in turn 1.")
    await phone.sees("A stand-in made all Cy\u2019s moves.")
    await expect(headings).to_have_text(["Chance of winning", "What to do differently"])
    await expect(phone.page.locator(".choices li")).to_contain_text(["You kept"])
    gifts = phone.page.get_by_role("columnheader", name="Gifts")
    await expect(gifts).to_be_hidden()
    await phone.press("Luck and skill")
    await expect(gifts).to_be_visible()
    assert await phone.barriers() == []

    absent, watcher = await room.at(table, seat=2), await room.device()
    await absent.press("Review the game")
    await absent.sees("A stand-in played your game, and lost")
    await absent.sees("You never chose any dice in this game.")
    await watcher.visit(f"/table/{table.id}")
    await watcher.press("Review the game")
    await watcher.sees("Ana won thanks to Bo\u2019s mistake in turn 1.")


async def test_every_page_and_day_of_the_ranking_can_be_reached(room, api):
    ana = await api.guest()
    await finish_todays_game(ana)
    phone = await room.device(guest=ana)
    await phone.visit("/today")
    rows = phone.page.locator(".ranking tbody th")

    def ranks(first, last):
        return [*(f"{rank}. Someone" for rank in range(first, last + 1)), "25. Ana (you)"]

    await expect(rows).to_have_text(ranks(1, 10))
    line = re.compile(rf"^Ten Thousand 2031-03-01 · .*\s{re.escape(phone.url)}/today$")
    await expect(phone.page.locator(".share-line")).to_have_text(line)
    await phone.press("Next page")
    await expect(rows).to_have_text(ranks(11, 20))
    await phone.press("Go to your rank")
    await expect(rows).to_have_text(ranks(21, 24))
    await phone.page.get_by_role("spinbutton").fill("-7")
    await phone.page.keyboard.press("Enter")
    await expect(rows).to_have_text(ranks(1, 10))

    await phone.press("Yesterday")
    await phone.is_on("The game of 28 February 2031")
    await expect(rows).to_have_text(ranks(1, 10)[:-1])
    assert await phone.barriers() == []
    await phone.press("Day before")
    await phone.sees("There was no game on that day.")
    await phone.page.get_by_label("Day", exact=True).fill("2031-02-28")
    await phone.press("Show that day")
    await phone.press("Day after")
    await phone.is_on("Today\u2019s game")
    await phone.visit("/today?day=2031-02-30")
    await phone.is_on("Today\u2019s game")
    phone.ignore_errors("404")


async def test_a_link_to_a_sealed_game_gives_the_local_time_and_a_way_to_play(room, api):
    table = ok(await (await api.guest()).post("/v1/daily/table"))["id"]
    stranger = await room.device(timezone_id="America/Los_Angeles", locale="en-GB")
    for page in ("table", "replay"):
        await stranger.visit(f"/{page}/{table}")
        await stranger.sees("until 18:00 on 1 March, your time.")
    assert ok(await api.http.get("/v1/daily"))["reveals_at"] == "2031-03-02T02:00:00.000Z"
    await stranger.press("Play today")
    await stranger.is_on("Today\u2019s game")
    stranger.ignore_errors("403")
