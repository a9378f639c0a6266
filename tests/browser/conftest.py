import json
import os
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright

from tenthousand.game import moves
from tenthousand.rules import dice
from tests.support.devices import BRISK, FLAGS, HOST, PHONE, SKIP_SETTLING, Device
from workbench.chromium import find_chromium


@pytest.fixture
def _function_scoped_runner(_session_scoped_runner):
    """Overrides pytest-asyncio's fixture, so that tests run in Playwright's event loop."""
    return _session_scoped_runner


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def chromium():
    program, environment = find_chromium()
    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(
            executable_path=program, env={**os.environ, **environment}, args=FLAGS
        )
        yield launched
        await launched.close()


@pytest.fixture
async def browser(chromium):
    """Each device is a context with storage of its own, so no test sees another's."""
    yield chromium
    for context in chromium.contexts:
        await context.close()


class Room:
    """The devices of one test."""

    def __init__(self, browser, stack):
        self._browser, self.stack = browser, stack
        self.devices = []

    async def device(
        self, kind=PHONE, *, guest=None, settings=BRISK, url=None, settles=False, **options
    ):
        """With `settles`, each new screen ignores taps for a moment, as it does for a player."""
        url = url or f"http://{HOST}:{self.stack.port}"
        stored = {"tenk.settings": settings}
        if guest:
            stored["tenk.guest"] = {"id": guest.id, "name": guest.name, "token": guest.token}
            stored["tenk.name"] = guest.name
        items = [{"name": key, "value": json.dumps(value)} for key, value in stored.items()]
        state = {"cookies": [], "origins": [{"origin": url, "localStorage": items}]}
        context = await self._browser.new_context(**kind, **options, storage_state=state)
        if not settles:
            await context.add_init_script(SKIP_SETTLING)
        page = await context.new_page()
        return self._add(Device(page, url, touch="has_touch" in kind, settles=settles))

    async def second_tab(self, device):
        page = await device.page.context.new_page()
        tab = Device(page, device.url, touch=device.touch, settles=device.settles)
        await tab.page.goto(device.page.url)
        return self._add(tab)

    async def at(self, table, seat=0, kind=PHONE, **options):
        """The device of a guest whose game is under way."""
        device = await self.device(kind, guest=table.guests[seat], **options)
        await device.visit(f"/table/{table.id}")
        await device.page.locator(".felt").wait_for()
        return device

    def _add(self, device):
        self.devices.append(device)
        return device


@pytest.fixture
async def room(stack, browser):
    """Any error in any device's console fails the test."""
    room = Room(browser, stack)
    yield room
    assert [error for device in room.devices for error in device.errors] == []


@pytest.fixture
def throws(monkeypatch):
    """Call it with the next throws, such as "1 5 2 2 3 4". After those, only a 1 scores."""
    waiting = []

    def scripted(*_, dice, **__):
        faces = tuple(map(int, waiting.pop(0).split())) if waiting else (1, 2, 2, 3, 4, 6)[:dice]
        assert len(faces) == dice
        return faces

    monkeypatch.setattr(moves, "throw", scripted)
    monkeypatch.setattr(dice, "first_seat", lambda _seed, _salt, seats: seats[0])
    return lambda *more: waiting.extend(more)


@pytest.fixture
def site(tmp_path):
    """Another origin, which serves the files in `tmp_path`."""
    (tmp_path / "index.html").write_text('<!doctype html><link rel="icon" href="data:," />')
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        Thread(target=server.serve_forever, args=(0.02,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
