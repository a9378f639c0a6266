"""Home's lists of games, and how they are kept up to date."""

import re

import pytest
from playwright.async_api import expect

from tests.support.devices import NO_CLOCK, PLACES, SET_HIDDEN, centre
from tests.support.players import QUICK, Table

pytestmark = pytest.mark.slow

WINNING_THROWS = ("1 1 1 1 2 3", "2 2 3 3 4 6", "2 2 3 3 4 6")
BOS_TURN = "Bo\N{RIGHT SINGLE QUOTATION MARK}s turn"


async def game_of(api, *guests, **request):
    """A game with no clock, at the first guest's turn."""
    table = (await guests[0].open(rules={**QUICK, **NO_CLOCK}, **request))["id"]
    for guest in guests[1:]:
        await guest.do(table, type="join")
    await guests[0].do(table, type="start")
    for guest in guests:
        await guest.do(table, type="ready", entropy="00")
    return Table(api, table, guests)


def rows(phone, heading):
    return phone.page.locator("section, details", has_text=heading).locator("li a")


async def links_to(found, tables):
    await expect(found).to_have_count(len(tables))
    for place, table in enumerate(tables):
        await expect(found.nth(place)).to_have_attribute("href", f"/table/{table}")


async def test_every_game_is_listed_and_the_players_turns_come_first(room, api, stack, throws):
    ana, bo = await api.guest("Ana"), await api.guest("Bo")
    finished, closed = [], []
    for _ in range(7):
        throws(*WINNING_THROWS[:2])
        table = await game_of(api, ana, bo)
        await table.finish()
        finished.insert(0, table.id)
    for _ in range(21):  # more than Home asks for at once
        closed.insert(0, (await ana.open())["id"])
    await stack.serve_for(3600)
    for lobby in closed:
        await api.view_when(lobby, lambda view: view["phase"] == "closed")
    mine, theirs = await game_of(api, ana, bo), await game_of(api, bo, ana)
    lobby = (await ana.open())["id"]

    phone = await room.device(guest=ana)
    await phone.visit("/")
    running, past = rows(phone, "Your games in progress"), rows(phone, "Your past games")
    await links_to(running, [mine.id, theirs.id, lobby])
    await expect(running.locator(".state")).to_have_text(["Your turn", BOS_TURN, "Not started"])
    await expect(phone.page).to_have_title("Your turn · Ten Thousand")
    await links_to(past, finished[:5])
    await expect(past.first).to_have_text(re.compile(r"With Bo You win\s+2,000 to 0 \d+ \w+, \d"))

    await phone.press("Show more")
    await links_to(past, finished)
    await expect(phone.control("Show more")).to_have_count(0)
    await phone.touch_on(past.last)
    await phone.is_on("You win!")
    await phone.page.go_back()
    await links_to(past, finished)

    await phone.press("Closed before anyone scored")
    await phone.press("Show more")
    await links_to(rows(phone, "Closed before anyone scored"), closed)
    assert await phone.barriers() == []


async def test_home_keeps_up_with_its_games_and_moves_no_button(room, api, throws):
    ana, bo = await api.guest("Ana"), await api.guest("Bo")
    older, newer = await game_of(api, bo, ana), await game_of(api, bo, ana)
    phone = await room.device(guest=ana)
    await phone.visit("/")
    running = rows(phone, "Your games in progress")
    await expect(running.locator(".state")).to_have_text([BOS_TURN, BOS_TURN])
    await expect(phone.page).to_have_title("Ten Thousand")
    places = await phone.page.evaluate(PLACES)

    throws(*WINNING_THROWS[:2])
    await older.play_until(lambda view: view["turn"]["seat"] == 1)
    await expect(running.last).to_contain_text(re.compile(r"Your turn\s+0 to 2,000"))
    await expect(phone.page).to_have_title("Your turn · Ten Thousand")
    assert await phone.page.evaluate(PLACES) == places

    await older.finish()
    await expect(running.last).to_contain_text("Bo wins")
    await expect(phone.page).to_have_title("Ten Thousand")
    assert await phone.page.evaluate(PLACES) == places

    await phone.page.evaluate(SET_HIDDEN, True)
    throws(WINNING_THROWS[0])
    await newer.play_until(lambda view: view["turn"]["seat"] == 1)
    await expect(phone.page).to_have_title("Your turn · Ten Thousand")
    await phone.page.evaluate(SET_HIDDEN, False)
    await links_to(running, [newer.id])
    await links_to(rows(phone, "Your past games"), [older.id])


async def test_a_rematch_is_counted_down_on_home_and_can_be_joined_late(room, api, stack, throws):
    ana, ben, cleo = [await api.guest(name) for name in ("Ana", "Ben", "Cleo")]
    throws(*WINNING_THROWS)
    table = await game_of(api, ana, ben, cleo)
    await table.finish()
    stack.skip(600)  # The count must follow the server's clock, which is now not the phone's.
    phone = await room.device(guest=cleo)
    await phone.visit("/")
    await phone.sees("Ana wins")
    places = await phone.page.evaluate(PLACES)

    rematch = (await ana.do(table.id, type="rematch"))["table"]["rematch"]
    await ana.do(rematch, type="ready", entropy="00")
    news = phone.page.locator(".footer")
    await expect(news).to_contain_text(re.compile(r"With Ana and Ben.*starts in (20|1?\d) s"))
    await expect(news).to_be_in_viewport(ratio=0.9)
    assert await phone.page.evaluate(PLACES) == places

    await stack.serve_for(20)
    await api.view_when(rematch, lambda view: view["phase"] == "playing")
    await expect(news).to_contain_text("Your game has begun.")
    await phone.press("Go to the game")
    await expect(phone.page).to_have_url(f"{phone.url}/table/{rematch}")
    await expect(phone.page.locator(".felt")).to_be_visible()


async def test_games_in_progress_lead_the_home_screen_and_move_no_button_if_late(room, api):
    table = await api.game(rules=NO_CLOCK)
    phone = await room.device(guest=table.guests[0])
    game, ways = phone.control("With Bo"), phone.control("Play with friends")
    buttons = (ways, phone.control("Join"), phone.control("Rules, odds"))
    async with phone.kept_waiting("**/tables?status=running*"):
        await phone.visit("/")
        await phone.sees("Play with friends")
        places = [await centre(button) for button in buttons]
    await expect(game).to_be_visible()
    assert [await centre(button) for button in buttons] == places

    await phone.stop_clock()  # so that no answer is late
    await phone.page.reload()
    assert (await centre(game))[1] < (await centre(ways))[1]
