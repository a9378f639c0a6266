import pytest
from playwright.async_api import expect

from tests.support.devices import HOST, NO_CLOCK
from tests.support.logs import of_type
from tests.support.proxy import Proxy

pytestmark = pytest.mark.slow

LOST = ("WebSocket connection to", "net::ERR_")
SET_HIDDEN = """(hidden) => {
  Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
  document.dispatchEvent(new Event("visibilitychange"));
}"""


async def test_a_second_tab_shares_the_seat_and_the_dice(room, api, throws):
    throws("1 5 2 2 3 4", "1 2 3 4 4")
    first = await room.at(await api.game(rules=NO_CLOCK))
    dice = await first.roll()
    second = await room.second_tab(first)
    assert await second.next_move() == {"dice": dice}
    await first.choose(1)
    await second.choose(0)
    await second.roll()
    await expect(first.dice).to_have_count(5)
    await expect(first.chosen).to_have_count(0)


async def test_a_move_made_while_the_server_is_down_is_played_once(room, stack, api, throws):
    table = await api.game(rules=NO_CLOCK)
    phone = await room.at(table)
    await phone.roll()
    await stack.stop()
    await phone.sees("Reconnecting")
    await phone.choose(0)
    await phone.press("Roll")
    await stack.start()
    assert await phone.next_move() == {"dice": [1, 2, 2, 3, 4]}
    await expect(phone.page.get_by_text("Reconnecting")).to_have_count(0)
    assert len(of_type(await table.log(), "rolled")) == 2
    phone.ignore_errors(*LOST, "503")


async def test_a_move_whose_answer_is_lost_is_sent_again_with_its_id(room, api, throws):
    table = await api.game(rules=NO_CLOCK)
    phone = await room.device(guest=table.guests[0])
    rolls = []

    def swallow_the_first_answer(socket):
        server, deaf = socket.connect_to_server(), []

        def from_phone(frame):
            if '"roll"' in frame:
                rolls.append(frame)
                deaf.extend([True] * (len(rolls) == 1))
            server.send(frame)

        socket.on_message(from_phone)
        server.on_message(lambda frame: deaf or socket.send(frame))

    await phone.page.route_web_socket("**/socket", swallow_the_first_answer)
    await phone.visit(f"/table/{table.id}")
    await phone.roll()
    assert rolls == [rolls[0]] * 2
    assert len(of_type(await table.log(), "rolled")) == 1


async def test_a_phone_that_comes_back_catches_up_with_no_animation(room, stack, api, throws):
    table = await api.game(rules={**NO_CLOCK, "opening": 0})
    async with Proxy(stack.url) as signal:
        url = signal.url.replace("127.0.0.1", HOST)
        phone = await room.at(table, 1, url=url, settings={"pace": "relaxed"})
        await phone.page.evaluate(
            "() => { Element.prototype.animate = () => { throw 'tumbled'; }; }"
        )
        signal.cut()
        await phone.sees("Reconnecting")
        await table.play_until(lambda view: view["turn"]["seat"] == 1)
        signal.restore()
        await phone.is_on("Your turn")
        await expect(phone.page.locator(".total")).to_have_text(["300", "0"])
        await phone.page.close()
    phone.ignore_errors(*LOST)


async def test_a_locked_phone_takes_its_seat_back_from_the_stand_in(room, stack, api, throws):
    table = await api.game(rules=NO_CLOCK, bot_pace_ms=5000)
    ana, bo = await room.at(table, 0), await room.at(table, 1)
    await ana.page.evaluate(SET_HIDDEN, True)
    stack.skip(121)
    await bo.page.reload()
    await bo.press("Let a bot play for Ana")
    await ana.sees("A bot is playing for you.")
    await ana.page.evaluate(SET_HIDDEN, False)
    await bo.sees("Ana is back.")


async def test_a_player_who_leaves_stays_out_until_they_take_their_seat_back(room, api, throws):
    table = await api.game(rules=NO_CLOCK)
    bo = await room.at(table, 1)
    await bo.press("This table")
    await bo.press("Leave the table")
    await bo.page.get_by_role("button", name="Leave", exact=True).tap()
    await bo.press("With Ana")
    await bo.sees("A bot is playing for you.")
    assert bo.commands == ["leave"]
    await bo.press("Take my seat back")
    await bo.sees("You are back.")


async def test_the_game_works_where_the_browser_refuses_storage(room):
    phone = await room.device()
    await phone.page.add_init_script(
        "Object.defineProperty(window, 'localStorage', {get() { throw new Error('refused'); }})"
    )
    await phone.visit("/")
    for tap in ("Play with bots", "Start the game", "Got it", "Roll"):
        await phone.press(tap)
    await phone.sees("You roll")


@pytest.mark.parametrize("path", ["/join/NOPE", "/table/nope", "/replay/nope", "/table/", "/nope"])
async def test_a_wrong_address_says_so_and_leads_home(room, path):
    phone = await room.device()
    await phone.visit(path)
    await phone.is_on("No such page" if path in ("/table/", "/nope") else "No such table")
    await phone.press("Home")
    await phone.sees("Play with friends")
    phone.ignore_errors("404")


async def test_a_refused_name_says_why_and_stays_in_its_field(room):
    phone = await room.device()
    await phone.visit("/")
    field = phone.page.get_by_label("Your name")
    await field.fill("x" * 33)
    await field.press("Enter")
    await phone.sees("A name needs 1 to 32 characters")
    await expect(field).to_have_value("x" * 33)
    phone.ignore_errors("400")
