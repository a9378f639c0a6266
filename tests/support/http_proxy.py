"""A loopback HTTP proxy to one of the test's own gateways, which gets in a WebSocket's way."""

import re
from contextlib import suppress

from tests.support.proxy import Proxy

_UPGRADE = re.compile(rb"\r\nupgrade: websocket(?=\r\n)", re.IGNORECASE)
_REQUEST_LINE = re.compile(rb"([A-Z]+ /\S*) HTTP/1\.1\r\n")


class HttpProxy(Proxy):
    """`upgrades` says what becomes of a handshake: "pass", "strip" its header, or "hang"."""

    def __init__(self, url, upgrades):
        super().__init__(url)
        self.upgrades = upgrades
        self.requests = []  # each as its method and target, such as "GET /healthz"
        self.hanging = 0  # unanswered handshakes that their clients have not given up

    def count(self, text):
        return sum(text in request for request in self.requests)

    async def _forward(self, data, from_client):
        if request := _REQUEST_LINE.match(data):
            self.requests.append(request[1].decode())
        if self.upgrades == "pass" or not _UPGRADE.search(data):
            return data
        if self.upgrades == "strip":
            return _UPGRADE.sub(b"", data)
        self.hanging += 1
        with suppress(OSError):
            await from_client.read()
        self.hanging -= 1
        return b""
