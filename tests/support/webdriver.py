"""Firefox and WebKit, which Playwright drives only in builds of its own.

Firefox speaks WebDriver BiDi by itself, and WebKit's driver speaks classic WebDriver. Selenium
would need geckodriver, which Debian does not have. Both classes here have the same few methods.
"""

import asyncio
import base64
import itertools
import json
import os
import re
from contextlib import asynccontextmanager, suppress

import httpx
from websockets.asyncio.client import connect

from tenthousand_cli.stack.child import Child
from tests.support.devices import HOST, PHONE
from tests.support.ports import free_port
from tests.support.waiting import until
from workbench.firefox import find_firefox
from workbench.unpacking import folder_of
from workbench.webkit import find_webkit

_COMMAND_TIMEOUT_S = 60
_FIREFOX_PREFERENCES = {
    "network.dns.localDomains": HOST,
    # A phone's: a touch screen, no mouse, and scroll bars that take no room.
    "dom.w3c_touch_events.enabled": 1,
    "ui.primaryPointerCapabilities": 1,
    "ui.allPointerCapabilities": 1,
    "ui.useOverlayScrollbars": 1,
    # Remote control turns off updates, telemetry and portal checks. Without DNS or a proxy,
    # whatever it leaves on can reach no host.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.websocket.timeout.open": 1800,  # a test's unanswered handshake must outlast the test
    "dom.ipc.processPrelaunch.enabled": False,  # spare processes only cost CPU time
}

# Classic WebDriver cannot read the console.
_COLLECT_ERRORS = """() => {
  window.errors = [];
  console.error = (...said) => errors.push(said.join(" "));
  addEventListener("error", ({message, target}) => errors.push(message ?? target.outerHTML), true);
  addEventListener("unhandledrejection", ({reason}) => errors.push(String(reason)));
  addEventListener("securitypolicyviolation", (it) => errors.push(it.violatedDirective));
}"""


class Firefox:
    host = HOST
    pointer = "touch"

    def __init__(self, socket):
        self._socket = socket
        self._ids = itertools.count()
        self._errors = []

    @classmethod
    @asynccontextmanager
    async def launch(cls, folder):
        program, environment = find_firefox()
        # The sandbox of a page's process would hide the font that an unpacked Firefox came with.
        fonts = {"security.sandbox.content.read_path_whitelist": f"{folder_of('firefox-esr')}/"}
        preferences = (_FIREFOX_PREFERENCES | fonts).items()
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences)
        (folder / "user.js").write_text("".join(lines))
        command = [program, "--headless", "--no-remote", "--profile", folder]
        command += ["--remote-debugging-port", "0"]
        async with _running("firefox", command, folder, environment) as log:
            address = await _printed(log, r"BiDi listening on (ws://\S+)\n")
            async with connect(
                f"{address}/session", max_size=None, ping_interval=None, proxy=None
            ) as socket:
                firefox = cls(socket)
                await firefox._open_tab()
                yield firefox

    async def visit(self, url):
        await self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    async def evaluate(self, expression):
        answer = await self._ask(
            "script.evaluate",
            expression=_as_json(expression),
            target={"context": self._tab},
            awaitPromise=False,
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    async def perform(self, source):
        await self._ask("input.performActions", context=self._tab, actions=[source])

    async def screenshot(self):
        answer = await self._ask("browsingContext.captureScreenshot", context=self._tab)
        return base64.b64decode(answer["data"])

    async def errors(self):
        await self.evaluate("null")  # events are read only while a command waits for its answer
        return self._errors

    async def _open_tab(self):
        session = await self._ask("session.new", capabilities={})
        self.version = session["capabilities"]["browserVersion"]
        await self._ask("session.subscribe", events=["log.entryAdded"])
        self._tab = (await self._ask("browsingContext.create", type="tab"))["context"]
        viewport = PHONE["viewport"]
        await self._ask("browsingContext.setViewport", context=self._tab, viewport=viewport)

    async def _ask(self, method, **params):
        command = {"id": next(self._ids), "method": method, "params": params}
        await self._socket.send(json.dumps(command))
        async with asyncio.timeout(_COMMAND_TIMEOUT_S):
            while (message := json.loads(await self._socket.recv()))["type"] == "event":
                if message["params"]["level"] == "error":
                    self._errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


class WebKit:
    host = "127.0.0.1"
    pointer = "mouse"  # WebKitGTK's driver is built without touch

    def __init__(self, http):
        self._http = http
        self._session = "/session"

    @classmethod
    @asynccontextmanager
    async def launch(cls, folder):
        webkit, port = find_webkit(), free_port()
        # The window is no narrower than its toolbar, which by default is wider than a phone.
        (folder / ".config/gtk-3.0").mkdir(parents=True)
        (folder / ".config/gtk-3.0/gtk.css").write_text("* { min-width: 0; padding: 0; }")
        in_root = ["env", "--chdir", webkit.root]
        x_server = [*in_root, webkit.x_server, "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
        x_server += ["-xkbdir", webkit.root / "usr/share/X11/xkb"]
        async with _running("xvfb", x_server, folder, webkit.environment) as x_log:
            display = await _printed(x_log, r"(?m)^(\d+)\n")
            environment = {
                **webkit.environment,
                "DISPLAY": f":{display}",
                "NO_AT_BRIDGE": "1",
            }
            driver = [*in_root, webkit.driver, "--host=127.0.0.1", f"--port={port}"]
            async with (
                _running("webkit", driver, folder, environment),
                httpx.AsyncClient(
                    base_url=f"http://127.0.0.1:{port}", timeout=_COMMAND_TIMEOUT_S, trust_env=False
                ) as http,
            ):
                browser = cls(http)
                await until(browser._is_ready)
                await browser._open_window(webkit.browser)
                yield browser
                await browser._ask("DELETE", "")

    async def visit(self, url):
        await self._ask("POST", "/url", url=url)
        await self.evaluate(f"({_COLLECT_ERRORS})()")

    async def evaluate(self, expression):
        script = f"return {_as_json(expression)}"
        return json.loads(await self._ask("POST", "/execute/sync", script=script, args=[]))

    async def perform(self, source):
        await self._ask("POST", "/actions", actions=[source])

    async def screenshot(self):
        return base64.b64decode(await self._ask("GET", "/screenshot"))

    async def errors(self):
        """Those since the page last loaded."""
        return await self.evaluate("window.errors")

    async def _is_ready(self):
        with suppress(httpx.ConnectError):
            return (await self._http.get("/status")).is_success

    async def _open_window(self, program):
        options = {"webkitgtk:browserOptions": {"binary": str(program), "args": ["--automation"]}}
        session = await self._ask("POST", "", capabilities={"alwaysMatch": options})
        self._session += f"/{session['sessionId']}"
        self.version = session["capabilities"]["browserVersion"]
        toolbar = await self.evaluate("outerHeight - innerHeight")
        width, height = PHONE["viewport"].values()
        await self._ask("POST", "/window/rect", width=width, height=height + toolbar)

    async def _ask(self, method, path, **body):
        answer = await self._http.request(method, self._session + path, json=body or None)
        assert answer.is_success, answer.text
        return answer.json()["value"]


def _as_json(expression):
    return f"JSON.stringify(({expression}) ?? null)"


@asynccontextmanager
async def _running(name, command, folder, environment):
    """Gives the program's log. None of the user's settings, such as a proxy, reaches it."""
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        **environment,
    }
    child = Child(name, command, folder / f"{name}.log", environment)
    child.start()
    try:
        yield child.log
    finally:
        await asyncio.to_thread(child.stop)
        print(child.log.read_text())  # pytest shows it if the test fails


async def _printed(log, pattern):
    return (await until(lambda: re.search(pattern, log.read_text()), _COMMAND_TIMEOUT_S))[1]
