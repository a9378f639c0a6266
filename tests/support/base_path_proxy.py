"""A loopback proxy that serves one of the test's own gateways under /dice."""

import re
from contextlib import asynccontextmanager

from tests.support.http_proxy import HttpProxy

# One of the game's files is styles/dice.css, so this also shows that only a path's start is cut.
BASE_PATH = "/dice"
_UNDER_THE_BASE_PATH = re.compile(rf"^([A-Z]+) {BASE_PATH}(?:/|(?=[ ?]|$))")


class BasePathProxy(HttpProxy):
    def __init__(self, url, *, strips):
        super().__init__(url, "pass")
        self._strips = strips

    @property
    def site(self):
        return self.url + BASE_PATH

    @property
    def strays(self):
        """The requests that would have gone to the rest of the club's site."""
        return [each for each in self.requests if not _UNDER_THE_BASE_PATH.match(each)]

    async def _forward(self, data, from_client):
        data = await super()._forward(data, from_client)
        if not self._strips:
            return data
        return _UNDER_THE_BASE_PATH.sub(r"\1 /", data.decode("latin-1")).encode("latin-1")


@asynccontextmanager
async def behind_a_proxy(idle_stack, *, strips, **settings):
    """Start the stack at the proxy's address. A request outside the base path fails the test."""
    async with BasePathProxy(idle_stack.url, strips=strips) as proxy:
        await idle_stack.start(public_url=proxy.site, **settings)
        yield proxy
    assert proxy.requests
    assert proxy.strays == []
