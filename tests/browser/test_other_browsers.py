"""Firefox and WebKit."""

from urllib.parse import urlsplit

import pytest

from tests.support.devices import NO_CLOCK
from tests.support.http_proxy import HttpProxy
from tests.support.logs import assert_finished_and_fair, of_type
from tests.support.waiting import until
from tests.support.webdriver import Firefox, WebKit
from tests.support.webdriver_phone import Phone

pytestmark = pytest.mark.slow

QUICK_AND_QUIET = {"pace": "quick", "sound": False}


@pytest.fixture
async def browser(request, tmp_path):
    (tmp_path / "browser").mkdir()
    async with request.param.launch(tmp_path / "browser") as launched:
        yield launched


async def has_thrown(api, table):
    """Whether the player, who has the first seat, has."""
    return any(event["seat"] == 0 for event in of_type(await api.log(table), "rolled"))


@pytest.mark.long
@pytest.mark.timeout(600)
@pytest.mark.parametrize("browser", [Firefox, WebKit], ids=["firefox", "webkit"], indirect=True)
async def test_a_game_against_a_bot_is_played_reviewed_and_checked(stack, api, browser):
    phone = Phone(browser, stack.port)
    await phone.open("/", settings=QUICK_AND_QUIET)
    assert await browser.evaluate("[innerWidth, innerHeight]") == [360, 640]
    await phone.sees("a", "Play with bots")
    await phone.keep_picture("home")
    await phone.press("Play with bots")
    await phone.press("House rules")
    await phone.select("Play to", "2000")
    await phone.keep_picture("bots")
    await phone.press("Start the game")
    await phone.sees("button", "Got it")
    await phone.keep_picture("briefing")
    await phone.press("Got it")

    assert await phone.next_move() == {"dice": []}
    table = await browser.evaluate("location.pathname.split('/').pop()")
    await phone.drag(".stake", (0, -130))
    assert await phone.next_move() == {"dice": []}, "a swipe threw the dice"
    await phone.drag(".stake", (-60, 0), (60, 0), (-60, 0), (60, 0), hold=True)
    await until(lambda: has_thrown(api, table))
    await phone.next_move()
    await phone.keep_picture("dice")
    await phone.play_to_the_end()
    await phone.keep_picture("result")

    log = await api.log(table)
    assert_finished_and_fair(log)
    assert log[0]["rules"]["target"] == 2000
    shown = "[...document.querySelectorAll('.standings b')].map((total) => total.textContent)"
    assert await browser.evaluate(shown) == [f"{n:,}" for n in sorted(log[-1]["totals"])[::-1]]
    await phone.press("Review the game")
    await phone.sees(".plot polyline")
    await phone.keep_picture("review")
    await phone.press("Check the dice")
    await phone.sees("[role=status]", "Every die checks out.")
    await phone.keep_picture("check")

    assert await browser.errors() == []
    await browser.evaluate("console.error('Errors are heard.')")
    assert await until(browser.errors) == ["Errors are heard."]


class HoldingProxy(HttpProxy):
    def __init__(self, url):
        super().__init__(url, "pass")
        self._onward = {}

    async def drop_while_holding(self, open_a_socket):
        """Leave one more socket unanswered, and close every connection but that one."""
        others = set(self._writers)
        self.upgrades = "hang"
        await open_a_socket()
        await until(lambda: self.hanging)
        self.upgrades = "pass"
        for writer in others:
            writer.close()

    async def _pump(self, reader, writer, back=None):
        self._onward[reader] = writer
        await super()._pump(reader, writer, back)

    async def _forward(self, data, from_client):
        if self.upgrades == "hang" and data.startswith(b"GET / "):
            # The gateway soon closes a silent connection, and that must not end the handshake.
            self._onward[from_client].transport.pause_reading()
        return await super()._forward(data, from_client)


@pytest.mark.parametrize("browser", [Firefox], ids=["firefox"], indirect=True)
async def test_a_game_comes_back_while_firefox_holds_its_sockets_back(stack, api, throws, browser):
    """After an outage, Firefox keeps a new socket waiting for up to a minute.

    It also keeps one waiting behind an unanswered handshake, which a test can arrange at once.
    """
    throws("1 2 2 3 4 6")
    table = await api.game(rules=NO_CLOCK)
    guest = table.guests[0]
    async with HoldingProxy(stack.url) as proxy:
        phone = Phone(browser, urlsplit(proxy.url).port)
        stored = {"id": guest.id, "name": guest.name, "token": guest.token}
        await phone.open(f"/table/{table.id}", guest=stored, settings=QUICK_AND_QUIET)
        await phone.next_move()
        await proxy.drop_while_holding(lambda: browser.evaluate("window.held = new WebSocket('/')"))
        sockets = proxy.count("/socket")

        await phone.press("Roll")
        assert await phone.next_move() == {"dice": [1, 2, 2, 3, 4, 6]}
        assert (proxy.hanging, proxy.count("/socket")) == (1, sockets), "Firefox let a socket pass"
