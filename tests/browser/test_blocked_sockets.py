"""Networks that get in a WebSocket's way, as a real proxy does."""

import pytest
from playwright.async_api import expect

from tenthousand_gateway.live import frame_stream
from tests.support.devices import HOST, NO_CLOCK
from tests.support.http_proxy import HttpProxy
from tests.support.logs import of_type
from tests.support.players import QUICK, ok
from tests.support.waiting import until

pytestmark = pytest.mark.slow

FOLLOW = """async ([table, token]) => {
  const {TableLink} = await import("/web/client.js");
  Object.assign(window, {heard: [], signs: [], catchUps: 0});
  const update = (events, catchingUp) => (heard.push(...events), catchUps += catchingUp);
  const reconnecting = (lost) => signs.push(lost);
  window.follow = (more) => new TableLink(location.origin, table, {token, ...more});
  window.link = follow({update, reconnecting});
}"""


def address_of(proxy):
    return proxy.url.replace("127.0.0.1", HOST)


async def following(room, proxy, table, guest):
    """A page with a bare `link` to the table, once that knows who is present."""
    device = await room.device(url=address_of(proxy))
    await device.visit("/rules")
    await device.page.evaluate(FOLLOW, [table, guest.token])
    await holds(device, "link.present")
    return device


async def holds(device, condition):
    await until(lambda: device.page.evaluate(f"Boolean({condition})"))


async def test_a_whole_game_is_played_through_a_proxy_that_strips_upgrade(room, stack, api):
    table = await api.game(1, preset="solo", rules=QUICK, bots=["easy"])
    async with HttpProxy(stack.url, "strip") as proxy, api.socket(table.id) as watcher:
        phone = await room.at(table, url=address_of(proxy))
        await watcher.shows_present([0])
        await phone.play_to_the_end()
        assert of_type(await table.log(), "game_ended")
        await expect(phone.page.get_by_text("Reconnecting")).to_have_count(0)

        await phone.press("Ten Thousand, home")
        await watcher.shows_present([])
        assert proxy.count(f"{table.id}/socket") == 1
        assert proxy.count(table.guests[0].token) == 0
        await phone.page.close()
    phone.ignore_errors("WebSocket connection to")


async def test_a_handshake_with_no_answer_is_closed_and_a_socket_is_tried_later(room, stack, api):
    table = await api.game(rules=NO_CLOCK)
    async with HttpProxy(stack.url, "hang") as proxy:
        device = await following(room, proxy, table.id, table.guests[0])
        run = device.page.evaluate
        await until(lambda: not proxy.hanging)
        assert await run("[link.present, signs]") == [[0], []]

        proxy.upgrades = "pass"
        await run("dispatchEvent(new Event('online'))")
        await holds(device, "catchUps === 2")
        assert proxy.count("/socket") == 1

        await run("""() => {
          const now = performance.now.bind(performance);
          performance.now = () => now() + 301_000;
          dispatchEvent(new Event("online"));
        }""")
        await holds(device, "catchUps === 3")
        assert proxy.count("/socket") == 2
        await device.page.close()


async def test_a_sealed_table_is_played_on_a_stream_that_is_renewed_unseen(
    room, stack, api, monkeypatch
):
    monkeypatch.setattr(frame_stream, "RENEW_AFTER_S", 0.3)
    ana = await api.guest()

    async def has_todays_game():
        return (await api.http.get("/v1/daily")).is_success

    await until(has_todays_game)
    table = ok(await ana.post("/v1/daily/table", json={"bot_pace_ms": 0}))["id"]
    async with HttpProxy(stack.url, "strip") as proxy:
        device = await following(room, proxy, table, ana)
        run = device.page.evaluate
        assert (await run("link.send({type: 'ready'})"))["phase"] == "playing"
        await ana.ask("PATCH", "/v1/guests/me", json={"name": "Anna"})
        await holds(device, "link.view.seats[0].name === 'Anna' && link.view.turn.seat === 0")
        await until(lambda: proxy.count("/frames") >= 4)
        assert await run("heard") == await api.log(table, ana.headers)
        assert await run("[catchUps, signs, link.present]") == [1, [], [0]]
        stranger = "new Promise((refused) => follow({token: undefined, refused}))"
        assert await run(f"{stranger}.then((problem) => problem.code)") == "sealed"
        await device.page.close()
    device.ignore_errors("WebSocket connection to", "403")


async def test_commands_keep_their_order_and_wait_for_a_stream_that_is_behind(
    room, stack, api, monkeypatch
):
    monkeypatch.setattr(frame_stream, "RENEW_AFTER_S", 0.3)
    ana = await api.guest()
    table = (await ana.open())["id"]
    async with HttpProxy(stack.url, "strip") as proxy:
        device = await following(room, proxy, table, ana)
        page = device.page
        held = []
        await page.route("**/frames?*", lambda route: held.append(route), times=1)
        await until(lambda: held)
        async with page.expect_response("**/commands"):
            await page.evaluate("""() => {
              const seat = (bot) => link.send({type: "add_bot", bot});
              window.answers = Promise.all(["easy", "hard", "expert"].map(seat));
            }""")
        await held[0].continue_()
        views = await page.evaluate("answers")
        bots = [[seat["bot"] for seat in view["seats"][1:]] for view in views]
        assert bots == [["easy"], ["easy", "hard"], ["easy", "hard", "expert"]]
        assert await page.evaluate("heard") == await api.log(table)
        await page.close()
    device.ignore_errors("WebSocket connection to")


async def test_more_streams_than_the_browser_has_connections_take_turns(room, stack, api):
    ana = await api.guest()
    table = (await ana.open())["id"]
    async with HttpProxy(stack.url, "strip") as proxy:
        device = await following(room, proxy, table, ana)
        run = device.page.evaluate
        await run("void (window.links = Array.from({length: 7}, () => follow()))")
        await holds(device, "links.every((each) => each.view.id)")
        assert len((await run("link.send({type: 'add_bot', bot: 'easy'})"))["seats"]) == 2
        await holds(device, "links.every((each) => each.view.seats.length === 2)")
        await device.page.close()
    device.ignore_errors("WebSocket connection to")
