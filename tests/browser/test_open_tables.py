"""Open tables: finding a seat or a game to watch."""

import pytest
from playwright.async_api import expect

from tests.support.devices import NO_CLOCK, PLACES
from tests.support.waiting import until

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>"


def rows(phone, heading="Waiting for players"):
    return phone.page.locator("section", has_text=heading).locator("li")


async def lobby_of(api, name, **request):
    host = await api.guest(name)
    return host, (await host.open(**{"listing": "open", **request}))["id"]


async def test_a_newcomer_sees_the_listed_tables_and_sits_with_one_tap(room, api):
    await lobby_of(api, "Private", listing="none")
    await lobby_of(api, "Not yet", listing="watch")
    await lobby_of(api, "Full", bots=["easy"] * 5)
    _, table = await lobby_of(api, MARKUP, rules={"target": 5000, **NO_CLOCK}, bots=["easy"])
    await (await api.guest("Cy")).do(table, type="join")
    game = await api.game(listing="watch")
    phone = await room.device()
    await phone.visit("/")
    await phone.press("Open tables")
    await expect(rows(phone)).to_have_count(1)
    for words in (MARKUP, "With Cy +1", "3 seats free", "Classic · to 5,000 · no clock"):
        await expect(rows(phone)).to_contain_text(words)

    await expect(rows(phone, "Games to watch")).to_contain_text(["With Bo"])
    await phone.touch_on(rows(phone, "Games to watch").get_by_role("button"))
    await phone.page.locator(".felt").wait_for()
    assert phone.table == game.id
    await phone.page.go_back()
    await phone.page.get_by_label("Your name").fill("Dee")
    await phone.press("Take a seat")
    await phone.is_on("Gather round")
    assert (await api.view(table))["seats"][-1]["name"] == "Dee"


async def test_an_empty_list_offers_to_open_a_table_which_others_then_see(room):
    first, second = await room.device(), await room.device()
    for phone in (first, second):
        await phone.visit("/open")
        await phone.sees("No table is waiting just now")
        await phone.sees("No public game is under way")
    await first.press("Open a table for anyone")
    await expect(first.page.get_by_label("Anyone can join")).to_be_checked()
    await expect(rows(second)).to_contain_text(["5 seats free"])


async def test_rows_change_where_they_are_and_new_ones_wait_to_be_asked_for(room, api):
    _, filling = await lobby_of(api, "Ana")
    bo, unlisted = await lobby_of(api, "Bo")
    phone = await room.device()
    await phone.visit("/open")
    await expect(rows(phone)).to_contain_text(["Bo", "Ana"])
    places = await phone.page.evaluate(PLACES)

    await bo.do(unlisted, type="set_listing", listing="none")
    await (await api.guest("W" * 32)).do(filling, type="join")
    await lobby_of(api, "Cy")
    await phone.sees("Show 1 new table")
    await expect(rows(phone)).to_contain_text(["No longer open", "4 seats free"])
    await expect(rows(phone).first.get_by_role("button")).to_be_disabled()
    assert await phone.page.evaluate(PLACES) == places

    await phone.press("Show 1 new table")
    await expect(rows(phone).locator("b bdi")).to_have_text(["Cy", "Ana"])
    await expect(phone.control("Show 1")).to_have_count(0)


async def test_a_seat_that_has_just_gone_is_refused_and_its_row_says_so(room, api):
    host, table = await lobby_of(api, "Ana", bots=["easy"] * 4)
    phone = await room.device()
    await phone.stop_clock()
    await phone.visit("/open")
    await phone.sees("1 seat free")
    await host.do(table, type="add_bot", bot="easy")
    await phone.press("Take a seat")
    await expect(phone.page.locator(".message")).to_contain_text("are taken")
    await expect(rows(phone).locator(".state")).to_have_text("Full")
    phone.ignore_errors("409")


async def test_many_tables_come_ten_at_a_time_and_newer_ones_close_no_row(room, api):
    host = await api.guest()
    for _ in range(23):
        await host.open(listing="open")
    phone = await room.device()
    await phone.visit("/open")
    await expect(rows(phone)).to_have_count(10)
    for shown in (20, 23):
        await phone.press("Show more")
        await expect(rows(phone)).to_have_count(shown)
    await expect(phone.control("Show more")).to_have_count(0)

    for _ in range(20):  # the oldest rows are now beyond what the page reads
        await host.open(listing="open")
    await phone.sees("Show 20 new tables")
    await expect(rows(phone).locator(".state")).to_have_text(["5 seats free"] * 23)


async def test_the_page_is_fetched_only_when_opened_and_again_after_a_failure(room):
    phone = await room.device()
    refused = []

    async def refuse(route):
        refused.append(route.request.url)
        await route.abort()

    await phone.page.route("**/listed/open.js", refuse, times=1)
    await phone.visit("/")
    await phone.sees("Play with friends")
    assert refused == []
    await phone.press("Open tables")
    await until(lambda: refused)
    await phone.press("Try again")
    await phone.is_on("Open tables")
    phone.ignore_errors("ERR_FAILED")
